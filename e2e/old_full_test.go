//go:build full

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// buildOldSSH leaves OpenSSH 7.5 in /tmp/old. Debian keeps its whole source, for the sake of a client for protocol 1.
const buildOldSSH = `sed -i 'p; s/^deb /deb-src /' /etc/apt/sources.list; apt-get update
apt-get install -y --no-install-recommends dpkg-dev gcc make autoconf automake libc6-dev libssl-dev zlib1g-dev libpam0g-dev
cd /tmp; apt-get source openssh-ssh1; cd openssh-ssh1-7.5p1; autoreconf
# Its seccomp filter does not know today's system calls.
./configure --prefix=/usr --sysconfdir=/etc/ssh --libexecdir=/usr/lib/openssh --with-pam --with-privsep-path=/run/sshd --with-sandbox=no CFLAGS='-O0 -w'
make -j2 sshd ssh ssh-keygen
mkdir -p /tmp/old/bin /tmp/old/sbin; cp ssh ssh-keygen /tmp/old/bin; cp sshd /tmp/old/sbin`

// useOldSSH takes out what it does not know: Include, and telling systemd that it is ready.
const useOldSSH = `cp -r --remove-destination /tmp/old/. /usr; sed -i /^Include/d /etc/ssh/sshd_config; : >/etc/ssh/ssh_config
mkdir /etc/systemd/system/ssh.service.d; printf '[Service]\nType=simple\n' >/etc/systemd/system/ssh.service.d/old.conf
systemctl daemon-reload; systemctl restart ssh`

// Ubuntu 18.04 has OpenSSH 7.6 and coreutils 8.28, and CentOS 7 has 7.4 and 8.22. These are the nearest that can be had.
func TestNodesAsOldAsThePresets(t *testing.T) {
	l, old, coreutils := NewLab(t, 2, "--link-rate", "0", "--os", "debian@12"), t.TempDir(), filepath.Join(t.TempDir(), "coreutils")
	Exec(t, "micromamba", "create", "--yes", "--prefix", coreutils, "--override-channels", "--channel", "conda-forge", "--no-deps", "coreutils=8.31").Exits(0)
	l.Online(t, "bastion", buildOldSSH)
	l.Take(t, "bastion", "/tmp/old/.", old)
	for _, host := range l.Hosts() {
		l.Copy(t, old, host, "/tmp/old")
		l.Copy(t, coreutils+"/bin/.", host, "/usr/local/bin")
		l.Console(t, host, useOldSSH).Exits(0)
		l.Await(t, host, "ss -ltn | grep :22")
	}
	// Before 8.24, sync took no options.
	l.Console(t, "head", shell.Line("printf %s >/usr/local/bin/sync", standin.Stub(`case $1 in -*) exit 1 ;; esac; exec /bin/sync`))).Exits(0)
	l.Console(t, "head", "echo 'AllowTcpForwarding no' >>/etc/ssh/sshd_config; systemctl reload ssh").Exits(0)
	versions := Exec(t, "ssh", "-v", "-F", l.Path("ssh_config"), "node01", "sudo dd --version").Exits(0)
	assert.Contains(t, versions.Stderr, "remote software version OpenSSH_7.5")
	assert.Contains(t, versions.Stdout, "(coreutils) 8.31")
	before := l.Console(t, "node01", "cat /etc/ssh/sshd_config").Text()
	with := func(sshd string) string {
		return l.WriteProfile(t, "p", "stack: {ofed: none, mpi: mvapich@4.1}\nsshd: "+sshd)
	}

	result := Run(t, "apply", with("{root_login: no, password_login: no}"), "--yes", "--json").Exits(0)
	assert.Equal(t, 2, result.Summary().Verdict.Accepted)
	assert.NotContains(t, result.Stdout, "trying another way", "nodes pass artifacts on themselves")
	assert.Contains(t, l.SSH(t, "node01", "sudo sshd -T").Text(), "\npermitrootlogin no\n")
	Run(t, "check", l.Path("p.yaml"), "--deep").Exits(0)

	assert.Contains(t, Run(t, "apply", with("{settings: {AllowUsers: nobody}}"), "--yes", "--no-validate").Exits(1).Stdout, "so it was rolled back")
	Run(t, "remove", with("{}"), "--yes").Exits(0)
	assert.Equal(t, before, l.SSH(t, "node01", "cat /etc/ssh/sshd_config").Text())
}
