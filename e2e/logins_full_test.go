//go:build full

package e2e

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

func freePort(t *testing.T) int {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestLoginsThatTakeMoreThanAKey(t *testing.T) {
	l := NewLab(t, 2, "--link-rate", "0")
	profileWith := func(config string) string {
		return Write(t, l.Path("p.yaml"), "version: 1\nssh:\n  config: "+config+"\nnodes: {head: head, compute: 'node[01-02]'}\n"+bare+"}")
	}
	t.Run("a busy sshd is waited for, unless ConnectTimeout says not to", func(t *testing.T) {
		l.Console(t, "node01", "systemctl kill --kill-whom=main -s STOP ssh; systemd-run sh -c 'sleep 30; systemctl kill -s CONT ssh'").Exits(0)
		_, err := remote.NewPool(remote.Options{Config: configured(t, l, "Host node01\nConnectTimeout 2")}).Dial(t.Context(), "node01")
		assert.ErrorContains(t, err, "no SSH greeting within 2s")
		dial(t, remote.Options{Config: l.Path("ssh_config")}, "node01")
	})
	t.Run("a one-time code at the bastion is asked for once", func(t *testing.T) {
		// The secret and its first code are RFC 4226's.
		l.Online(t, "bastion", `apt-get install -y libpam-oath; echo 'HOTP admin - 3132333435363738393031323334353637383930' >/etc/users.oath
sed -i 's|^@include common-auth|auth required pam_oath.so usersfile=/etc/users.oath|' /etc/pam.d/sshd`)
		l.SetSSHD(t, "bastion", "KbdInteractiveAuthentication yes\nAuthenticationMethods publickey,keyboard-interactive")
		config := l.Path("ssh_config")
		oldWay := configured(t, l, "")
		Write(t, oldWay, strings.ReplaceAll(Read(t, config), "ProxyJump bastion", "ProxyCommand ssh -F "+oldWay+" -W %h:%p bastion"))
		Open(t, "apply", profileWith(config), "--yes", "--no-validate").Expect("bastion asks: One-time password").Type("755224", Enter).Exits(0)
		o := &operator{answers: []string{"287082"}}
		dial(t, remote.Options{Config: oldWay, Ask: o.ask}, l.Hosts()...)
		assert.Len(t, o.asked, 1)
	})
	t.Run("a key on a token, whose PIN is asked for once", func(t *testing.T) {
		const module = "/usr/lib/softhsm/libsofthsm2.so"
		dir := t.TempDir()
		t.Setenv("SOFTHSM2_CONF", Write(t, dir+"/conf", "directories.tokendir = "+dir))
		Exec(t, "softhsm2-util", "--init-token", "--free", "--label", "token", "--pin", "4321", "--so-pin", "8765").Exits(0)
		Exec(t, "pkcs11-tool", "--module", module, "--pin", "4321", "--keypairgen", "--key-type", "rsa:2048", "--id", "01").Exits(0)
		for _, host := range l.Hosts() {
			l.Console(t, host, shell.Line("echo >/etc/ssh/token", Exec(t, "ssh-keygen", "-D", module).Text())).Exits(0)
			l.SetSSHD(t, host, "AuthorizedKeysFile /etc/ssh/token")
		}
		o := &operator{answers: []string{"4321"}}
		dial(t, remote.Options{Config: configured(t, l, "Host head node0?\nIdentitiesOnly no\nPKCS11Provider "+module), Ask: o.ask}, l.Hosts()...)
		assert.Equal(t, []string{"Enter PIN for 'token'"}, o.asked)
	})
	t.Run("Kerberos, with no key at all", func(t *testing.T) {
		dir := t.TempDir()
		const defaults = "[libdefaults]\ndefault_realm = LAB.TEST\nrdns = false\ndns_canonicalize_hostname = false\ndns_lookup_kdc = false\nqualify_shortname = \"\"\n"
		config := Write(t, dir+"/krb5.conf", fmt.Sprintf(defaults+"[realms]\nLAB.TEST = {\nkdc = 127.0.0.1:%d\nkdc_listen = 127.0.0.1:%[1]d\nkdc_tcp_listen = 127.0.0.1:%[1]d\n"+
			"database_name = %s/db\nkey_stash_file = %[2]s/stash\n}\n", freePort(t), dir))
		for name, value := range map[string]string{"KRB5_CONFIG": config, "KRB5_KDC_PROFILE": config, "KRB5CCNAME": dir + "/ticket"} {
			t.Setenv(name, value)
		}
		tools, err := filepath.Abs("../.tools/sbin")
		require.NoError(t, err)
		Exec(t, tools+"/kdb5_util", "create", "-s", "-P", "master").Exits(0)
		admin := func(query string) { Exec(t, tools+"/kadmin.local", "-p", "root", "-q", query).Exits(0) }
		admin("addprinc -pw ticket admin")
		for _, host := range append(l.Hosts(), "bastion") {
			principal := "host/" + map[bool]string{true: "127.0.0.1", false: l.Address(t, host)}[host == "bastion"]
			admin("addprinc -randkey " + principal)
			admin("ktadd -k " + dir + "/" + host + " " + principal)
			l.Copy(t, dir+"/"+host, host, "/etc/krb5.keytab")
			l.Console(t, host, shell.Line("printf %s >/etc/krb5.conf", defaults)).Exits(0)
			l.SetSSHD(t, host, "GSSAPIAuthentication yes\nGSSAPIStrictAcceptorCheck no\nPubkeyAuthentication no")
		}
		kdc := exec.CommandContext(t.Context(), tools+"/krb5kdc", "-n")
		require.NoError(t, kdc.Start())
		t.Cleanup(func() { _ = kdc.Wait() })
		profile := profileWith(configured(t, l, "GSSAPIAuthentication yes"))
		assert.Contains(t, Run(t, "check", profile).Exits(1).Stdout, "login as admin was refused")
		Until(t, func() bool { return Exec(t, "sh", "-c", "echo ticket | kinit admin").Code == 0 }, func() string { return "the KDC answers" })
		applies(t, Write(t, profile, strings.TrimSuffix(Read(t, profile), "}")+", packages: [bc]}\nsshd: {max_startups: 60}"))
		everywhere(t, l, "command -v bc")
	})
}
