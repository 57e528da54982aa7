package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// configured is the lab's ssh_config after some lines that outweigh it.
func configured(t *testing.T, l *Lab, first string) string {
	return Write(t, filepath.Join(t.TempDir(), "config"), first+"\n"+Read(t, l.Path("ssh_config")))
}

// likeSSH reaches hosts with OpenSSH, and then as hpcsetup does.
func likeSSH(t *testing.T, config string, hosts ...string) {
	t.Helper()
	for _, host := range hosts {
		Exec(t, "ssh", "-F", config, "-o", "BatchMode=yes", host, "true").Exits(0)
	}
	dial(t, remote.Options{Config: config}, hosts...)
}

func newKey(t *testing.T) string {
	key := filepath.Join(t.TempDir(), "key")
	Exec(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).Exits(0)
	return key
}

// startAgent returns the line of ssh_config that leads to it.
func startAgent(t *testing.T, keys ...string) string {
	socket := filepath.Join(t.TempDir(), "a")
	agent := exec.CommandContext(t.Context(), "ssh-agent", "-D", "-a", socket)
	require.NoError(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	add := append([]string{"SSH_AUTH_SOCK=" + socket, "ssh-add"}, keys...)
	Until(t, func() bool { return Exec(t, "env", add...).Code == 0 }, func() string { return "the agent listens" })
	return "IdentityAgent " + socket + "\n"
}

func configurations(t *testing.T, l *Lab) {
	hostKey := func(host string) string { return Read(t, l.Path("lab-keys/"+host+"/host_key.pub")) }
	knownIn := func(t *testing.T, lines string) string {
		return "UserKnownHostsFile " + Write(t, filepath.Join(t.TempDir(), "known"), lines) + "\n"
	}
	t.Run("Include, Match, a port, IPv6 and an alias for the key, behind three jumps", func(t *testing.T) {
		for i, host := range []string{"node01", "node02"} {
			l.Console(t, host, fmt.Sprintf("ip address add fd00::%d/64 dev eth0 nodad", i+1)).Exits(0)
			t.Cleanup(func() { l.Console(t, host, "ip -6 address flush dev eth0 scope global") })
		}
		l.SetSSHD(t, "node02", "Port 2222")
		included := Write(t, filepath.Join(t.TempDir(), "more"), "Match originalhost node02 exec true\nHostName fd00::2\nPort 2222\nHostKeyAlias far\n"+
			"ProxyJump bastion,head,admin@node01\n"+knownIn(t, "far "+hostKey("node02")))
		likeSSH(t, configured(t, l, "Include "+included), "node02")
	})
	t.Run("hashed names, a line that is no key, and only one of the host's types of key", func(t *testing.T) {
		l.Console(t, "node01", "ssh-keygen -A").Exits(0)
		l.SetSSHD(t, "node01", "HostKey /etc/ssh/ssh_host_ecdsa_key\nHostKey /etc/ssh/ssh_host_rsa_key\nHostKey /etc/ssh/ssh_host_ed25519_key")
		setting := knownIn(t, Read(t, l.Path("lab-keys/known_hosts")))
		file := strings.Fields(setting)[1]
		Exec(t, "ssh-keygen", "-H", "-f", file).Exits(0)
		Write(t, file, "<<<<<<< HEAD\nold ssh-rsa cut-short\n"+Read(t, file))
		likeSSH(t, configured(t, l, setting), "node01")
	})
	t.Run("keys behind a jump are filed under their own names and ports", func(t *testing.T) {
		l.SetSSHD(t, "node02", "Port 2222")
		config := configured(t, l, "Host node02\nPort 2222\nHost node0?\nHashKnownHosts yes\n"+knownIn(t, ""))
		pool := remote.NewPool(remote.Options{Config: config})
		defer pool.Close()
		for _, host := range []string{"node01", "node02"} {
			_, err := pool.Dial(t.Context(), host)
			unknown, ok := errors.AsType[*remote.UnknownHostKey](err)
			require.True(t, ok, err)
			require.NoError(t, pool.Trust([]*remote.UnknownHostKey{unknown}))
		}
		likeSSH(t, config, "node01", "node02")
	})
	t.Run("certificates for host and user", func(t *testing.T) {
		authority, user, host := newKey(t), newKey(t), Write(t, filepath.Join(t.TempDir(), "host.pub"), hostKey("node01"))
		Exec(t, "ssh-keygen", "-s", authority, "-I", "user", "-n", "admin", user+".pub").Exits(0)
		Exec(t, "ssh-keygen", "-s", authority, "-I", "host", "-h", "-n", l.Address(t, "node01"), host).Exits(0)
		l.Copy(t, authority+".pub", "node01", "/etc/ssh/authority.pub")
		l.Copy(t, strings.TrimSuffix(host, ".pub")+"-cert.pub", "node01", "/etc/ssh/host-cert.pub")
		l.SetSSHD(t, "node01", "TrustedUserCAKeys /etc/ssh/authority.pub\nHostCertificate /etc/ssh/host-cert.pub\nAuthorizedKeysFile none")
		config := configured(t, l, "Host node01\nIdentityFile "+user+"\n"+knownIn(t, "@cert-authority * "+Read(t, authority+".pub")))
		likeSSH(t, config, "node01")
		assert.Contains(t, hostKey("node01"), dial(t, remote.Options{Config: config}, "node01")[0].HostKey(), "other nodes learn the key itself")
	})
	t.Run("an agent with more keys than sshd allows tries", func(t *testing.T) {
		var keys []string
		for range 8 {
			keys = append(keys, newKey(t))
		}
		likeSSH(t, configured(t, l, startAgent(t, append(keys, l.Path("lab-keys/id_ed25519"))...)+"IdentitiesOnly no"), "node01")
	})
	t.Run("a bastion that drops all but a few logins at once", func(t *testing.T) {
		l.SetSSHD(t, "bastion", "MaxStartups 3:100:3")
		for _, way := range []string{"ProxyJump bastion", "ProxyCommand ssh -F " + l.Path("ssh_config") + " -o BatchMode=yes -W %h:%p bastion"} {
			config := ""
			for i, host := range l.Hosts() {
				config += fmt.Sprintf("Host n%d-*\nHostName %s\n%s\n", i, l.Address(t, host), way)
			}
			pool := remote.NewPool(remote.Options{Config: configured(t, l, config)})
			var all sync.WaitGroup
			for i := range 30 {
				all.Go(func() {
					_, err := pool.Dial(t.Context(), fmt.Sprintf("n%d-%d", i%3, i))
					assert.NoError(t, err, way)
				})
			}
			all.Wait()
			pool.Close()
		}
	})
	beforeFindingKeys := func(t *testing.T, command string) {
		l.SetSSHD(t, "node01", "PerSourcePenalties no\nAuthorizedKeysFile none\nAuthorizedKeysCommandUser root\n"+
			`AuthorizedKeysCommand /bin/sh -c "`+command+`; /bin/cat /home/admin/.ssh/authorized_keys"`)
	}
	t.Run("a login may take longer than ConnectTimeout", func(t *testing.T) {
		beforeFindingKeys(t, "/bin/mkdir /run/slept && /bin/sleep 6")
		dial(t, remote.Options{Config: configured(t, l, "Host node01\nConnectTimeout 5")}, "node01")
		l.Console(t, "node01", "rmdir /run/slept").Exits(0)
	})
	t.Run("a login that breaks is tried again, and is no reason to ask for a password", func(t *testing.T) {
		beforeFindingKeys(t, "/bin/mkdir /run/broke && kill $PPID")
		o := &operator{}
		dial(t, remote.Options{Config: l.Path("ssh_config"), Ask: o.ask}, "node01")
		assert.Empty(t, o.asked)
		l.Console(t, "node01", "rmdir /run/broke").Exits(0)
	})
	t.Run("a ProxyCommand that fails says why", func(t *testing.T) {
		_, err := remote.NewPool(remote.Options{Config: configured(t, l, "ProxyCommand no-such-tunnel %h")}).Dial(t.Context(), "node01")
		assert.ErrorContains(t, err, "no-such-tunnel: not found")
	})
	t.Run("a head that is the jump host is logged in to once", func(t *testing.T) {
		before := headLogins(t, l)
		conns := dial(t, remote.Options{Config: l.Path("ssh_config"), Jump: []string{"bastion", "head"}}, "node01")
		assert.Equal(t, before+1, headLogins(t, l))
		conns[0].Close()
		profile := l.WriteProfile(t, "through", "stack: {mpi: none}")
		Write(t, profile, strings.Replace(Read(t, profile), "./ssh_config}", "./ssh_config, jump: [bastion, head]}", 1))
		Run(t, "check", profile).Exits(3)
		assert.Equal(t, before+2, headLogins(t, l))
	})
	t.Run("the system's ssh carries commands, tunnels and questions", func(t *testing.T) {
		for _, host := range []string{"node01", "node02"} {
			l.Console(t, host, "useradd -m far; echo far:secret | chpasswd; echo 'far ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/far").Exits(0)
		}
		o := &operator{answers: []string{"wrong", "secret"}}
		dial(t, remote.Options{Config: l.Path("ssh_config"), User: "far", Client: remote.OpenSSH, Ask: o.ask}, "node01", "node02")
		assert.Len(t, o.asked, 2)
	})
	t.Run("the operator's own master stands in for a login that needs a person", func(t *testing.T) {
		config := configured(t, l, "Host bastion\nControlPath "+filepath.Join(t.TempDir(), "m"))
		Exec(t, "sh", "-c", shell.Line("ssh -fNM </dev/null >/dev/null 2>&1 -F", config, "bastion")).Exits(0)
		defer Exec(t, "ssh", "-F", config, "-O", "exit", "bastion")
		l.SetSSHD(t, "bastion", "AuthenticationMethods publickey,password")
		likeSSH(t, config, "node01", "node02")
	})
	t.Run("a password is tried on one node first, and asked for again where it differs", func(t *testing.T) {
		for host, password := range map[string]string{"head": "one", "node01": "two", "node02": "one"} {
			l.Console(t, host, "useradd -m each; echo each:"+password+" | chpasswd; echo 'each ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/each").Exits(0)
		}
		o := &operator{answers: []string{"typo", "one", "two"}}
		pool := remote.NewPool(remote.Options{Config: l.Path("ssh_config"), User: "each", Ask: o.ask})
		defer pool.Close()
		for _, host := range l.Hosts() {
			_, err := pool.Dial(t.Context(), host)
			require.NoError(t, err)
		}
		assert.Equal(t, []string{"Password for each@head", "That was refused. Password for each@head", "Password for each@node01"}, o.asked)
	})
}

func headLogins(t *testing.T, l *Lab) int {
	return strings.Count(l.Console(t, "head", "journalctl -u ssh").Text(), "Accepted")
}
