package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// bare is the start of a stack that needs nothing from the distribution.
const bare = "stack: {ofed: none, mpi: none"

func applyJSON(t *testing.T, code int, profile string, flags ...string) map[string]event.Result {
	t.Helper()
	return Run(t, append([]string{"apply", profile, "--yes", "--no-validate", "--json"}, flags...)...).Exits(code).Summary().Nodes
}

func TestNodesAsSitesHaveThem(t *testing.T) {
	t.Parallel()
	l, site := NewLab(t, 2, "--link-rate", "0", "--share", "/home/shared"), standin.New(t)
	big := standin.Package{Name: "big", Version: "1", Files: standin.Files{"/usr/share/big": noise(3 << 20)}}
	site.Distribution(l, append(standin.Empty("1", "first", "second"), big)...)
	with := func(rest string) string { return l.WriteProfile(t, "site", bare+rest) }

	t.Run("a uid that is taken is passed over", func(t *testing.T) {
		l.Console(t, "node02", "useradd --uid 60600 earlier").Exits(0)
		applies(t, with("}"))
		everywhere(t, l, `test "$(id -u hpcsetup)" = 60601`)
	})
	t.Run("one machine under two names", func(t *testing.T) {
		profile := Write(t, l.Path("twice.yaml"), "version: 1\nssh: {config: "+configured(t, l, "Host again\nHostName "+l.Address(t, "node01")+"\nProxyJump bastion")+"}\nnodes: {compute: [node01, again]}\n"+bare+"}")
		assert.Contains(t, Run(t, "plan", profile).Exits(1).Stdout, "again  it calls itself node01, as node01 does")
	})
	t.Run("talkative logins, a strict umask, requiretty, two sessions, and no sftp or forwarding", func(t *testing.T) {
		everywhere(t, l, `sed -i '1i echo "Welcome! Your password is due"; echo quota >&2; printf "\\033[1m"; umask 077' /etc/bash.bashrc
echo Unauthorised use is prohibited >/etc/banner; sed -i '/^Subsystem/d' /etc/ssh/sshd_config
printf 'Defaults requiretty\nDefaults umask=077\n' >/etc/sudoers.d/site`)
		for _, host := range l.Hosts() {
			l.SetSSHD(t, host, "Banner /etc/banner\nDisableForwarding yes\nMaxSessions 2")
		}
		defer everywhere(t, l, "sed -i 1d /etc/bash.bashrc; rm /etc/sudoers.d/site")
		assert.Contains(t, l.SSH(t, "node01", "sudo true").Exits(1).Stderr, "must have a tty")
		result := Run(t, "apply", with(", packages: [first]}"), "--yes", "--no-validate", "--json").Exits(0)
		assert.NotContains(t, result.Stdout, "trying another way", "nodes pass it on themselves")
		everywhere(t, l, "dpkg -s first; test $(stat -c %a /etc/hpcsetup) = 755")
	})
	t.Run("root logs in, where there is no sudo", func(t *testing.T) {
		l.Console(t, "node01", "cp -r /home/admin/.ssh /root; mv /usr/bin/sudo /root").Exits(0)
		defer l.Console(t, "node01", "mv /root/sudo /usr/bin")
		dial(t, remote.Options{Config: l.Path("ssh_config"), User: "root"}, "node01")
		assert.Contains(t, Run(t, "check", with("}"), "--nodes", "node01").Exits(1).Stdout, "log in as root, or as a user with sudo")
	})
	t.Run("a shared home that root cannot read is written once", func(t *testing.T) {
		// Without these two powers, root is to a home what it is under root_squash.
		everywhere(t, l, `useradd --uid 2000 --home /home/shared/maria -p '*' maria; install -d -m 700 -o maria /home/shared/maria
mkdir -p /etc/systemd/system/ssh.service.d; printf '[Service]\nCapabilityBoundingSet=~CAP_DAC_OVERRIDE CAP_DAC_READ_SEARCH\n' >/etc/systemd/system/ssh.service.d/squash.conf
systemctl daemon-reload; systemctl reset-failed; systemctl restart ssh`)
		defer everywhere(t, l, "rm -r /etc/systemd/system/ssh.service.d; systemctl daemon-reload; systemctl restart ssh")
		assert.Contains(t, l.SSH(t, "node01", "sudo ls /home/shared/maria").Exits(2).Stderr, "Permission denied")
		// The last rename of a file changes its inode, so a second writer would show.
		l.Console(t, "head", `setsid -f sh -c 'for i in $(seq 9000); do stat -c %i /home/shared/maria/.ssh/id_hpcsetup; sleep 0.002; done' >/run/inodes 2>/dev/null`).Exits(0)
		applies(t, with("}\nusers: [maria]"))
		assert.Equal(t, "1", l.Console(t, "head", "pkill -f 'seq 900[0]'; sort -u /run/inodes | wc -l").Text())
		assert.Equal(t, "authorized_keys\nconfig\nid_hpcsetup", l.Console(t, "head", "ls -A /home/shared/maria/.ssh").Text())
		assert.Equal(t, "node02", l.As(t, "maria", "node01", "ssh node02 hostname").Text())
		Run(t, "remove", with("}"), "--yes", "--nodes", "node02").Exits(0)
		l.As(t, "maria", "node01", "ssh head true").Exits(0)
		applies(t, with("}"))
	})
	t.Run("a script runs where /var and /tmp are noexec", func(t *testing.T) {
		l.Outside(t, "node01", "for d in /var /tmp; do mount --rbind $d $d; mount -o remount,bind,noexec $d; done")
		defer l.Outside(t, "node01", "umount -l /var /tmp")
		Write(t, l.Path("post.sh"), "#!/bin/sh\ntouch /run/ran\n")
		applyJSON(t, 0, with(", post: [post.sh]}"), "--nodes", "node01")
		l.Console(t, "node01", "test -e /run/ran").Exits(0)
	})
	t.Run("a disk with too little room stops its node before anything is sent", func(t *testing.T) {
		l.Outside(t, "node02", "mount -t tmpfs -o size=4m none /var/cache")
		defer l.Outside(t, "node02", "umount /var/cache")
		nodes := applyJSON(t, 1, with(", packages: [big]}"))
		assert.Contains(t, nodes["node02"].Reason, "/var/cache has too little room; it needs about")
		assert.Equal(t, event.OK, nodes["node01"].Status)
		assert.Empty(t, l.Console(t, "node01", "ls /var/cache/hpcsetup/artifacts; ls -d /var/cache/hpcsetup/repository 2>/dev/null || true").Text())
	})
	t.Run("a full /tmp does not matter", func(t *testing.T) {
		for _, host := range l.Hosts() {
			l.Outside(t, host, "mount -t tmpfs -o size=4k none /tmp; echo >/tmp/full")
			defer l.Outside(t, host, "umount /tmp")
		}
		applies(t, with(", packages: [second]}\nsshd: {max_startups: 50}"))
	})
	t.Run("a root that will not outlast a boot is pointed out", func(t *testing.T) {
		// What is left without podman's marks is an overlay, as on a node that boots from an image.
		l.Console(t, "node01", "mv /run/systemd/container /run").Exits(0)
		defer l.Console(t, "node01", "mv /run/container /run/systemd")
		assert.Regexp(t, `node01  its root is in memory, so changes will not outlast a boot`, Run(t, "plan", with("}")).Text())
	})
	t.Run("AllowGroups is pointed out, and joined only when asked", func(t *testing.T) {
		everywhere(t, l, "groupadd logins; usermod -aG logins admin; echo '%staff ALL=(ALL) ALL' >/etc/sudoers.d/staff")
		l.SetSSHD(t, "node02", "AllowGroups logins staff")
		nodes := applyJSON(t, 0, l.WriteProfile(t, "groups", bare+", packages: [big]}"))
		require.Equal(t, event.OK, nodes["node02"].Status, "its packages come through the workstation")
		assert.Contains(t, strings.Join(nodes["node02"].Warnings, ""), "sshd lets in only the groups logins, staff")
		assert.Contains(t, Run(t, "plan", with("}\naccount_groups: [staff]")).Exits(1).Stdout, "the group staff can become root")
		assert.NotContains(t, applies(t, with("}\naccount_groups: [logins]")), "sshd lets in only")
		l.As(t, "hpcsetup", "node01", "ssh node02 true").Exits(0)
	})
	t.Run("host-based trust is for ordinary users alone", func(t *testing.T) {
		everywhere(t, l, "useradd -m -p '*' chen; useradd -m -p '*' -g staff deputy; useradd -rm -p '*' -s /bin/sh daemonic")
		applies(t, with("}\nsshd: {trust: hostbased}"))
		assert.Equal(t, "node02", l.As(t, "chen", "node01", "ssh node02 hostname").Text())
		for _, user := range []string{"root", "admin", "deputy", "daemonic"} {
			assert.Contains(t, l.As(t, user, "node01", "ssh -o BatchMode=yes node02 true").Exits(255).Stderr, "Permission denied", user)
		}
		l.Console(t, "node02", "echo 'chen ALL=(ALL) ALL' >/etc/sudoers.d/chen").Exits(0)
		assert.Contains(t, Run(t, "check", with("}\nsshd: {trust: hostbased}")).Exits(3).Stdout, "node02  drift: host-based trust")
	})
	t.Run("hpcsetup runs on the head, which it knows as localhost", func(t *testing.T) {
		l.Copy(t, Program, "head", "/usr/local/bin/hpcsetup")
		l.Copy(t, l.Path("lab-keys/id_ed25519"), "head", "/root/key")
		Write(t, l.Path("inside.yaml"), "version: 1\nssh: {config: ./config}\nnodes: {head: localhost, compute: 'node[01-02]'}\n"+bare+"}\nsshd: {root_login: key}")
		l.Copy(t, l.Path("inside.yaml"), "head", "/root/inside.yaml")
		l.Console(t, "head", `cd /root; printf 'User admin\nIdentityFile /root/key\nUserKnownHostsFile /root/known\nHostbasedAuthentication no\n' >config; ssh-keyscan localhost >known
hpcsetup apply inside.yaml --yes --no-validate; hpcsetup check inside.yaml`).Exits(0)
		assert.Equal(t, "127.0.0.1", strings.Fields(l.Console(t, "node01", "getent ahostsv4 localhost").Text())[0])
	})
}
