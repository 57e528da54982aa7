package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

func TestSSHDNeverLocksTheOperatorOut(t *testing.T) {
	t.Parallel()
	const dropIn = "/etc/ssh/sshd_config.d/00-hpcsetup.conf"
	l := NewLab(t, 2)
	withSSHD := func(sshd string) string { return l.WriteProfile(t, "sshd", "stack: {mpi: none}\nsshd: "+sshd) }
	Run(t, "apply", withSSHD("{settings: {ClientAliveInterval: 61}}"), "--yes", "--no-validate").Exits(0)
	good := l.Console(t, "node01", "cat "+dropIn).Text()
	stillOpen := func(t *testing.T, hosts ...string) {
		for _, host := range hosts {
			assert.Equal(t, good, l.SSH(t, host, "sudo cat "+dropIn).Text(), host)
		}
	}
	// abandon starts a change under which no command runs, and kills hpcsetup while it waits for its proof.
	abandon := func(t *testing.T, grace string) {
		profile := withSSHD("{rollback_after: " + grace + ", settings: {ForceCommand: sleep 600}}")
		apply := exec.CommandContext(t.Context(), Program, "apply", profile, "--yes", "--no-validate", "--nodes", "node01")
		require.NoError(t, apply.Start())
		l.Await(t, "node01", "pgrep -x sleep -u admin")
		require.NoError(t, apply.Process.Kill())
		require.Error(t, apply.Wait())
		l.Console(t, "node01", "grep ForceCommand "+dropIn).Exits(0)
	}

	t.Run("a setting that sshd refuses is a blocker", func(t *testing.T) {
		out := Run(t, "apply", withSSHD("{settings: {Ciphers: rot13}}"), "--yes").Exits(1).Stdout
		assert.Contains(t, out, "sshd refuses the settings: Bad SSH2 cipher spec 'rot13'")
		stillOpen(t, "head", "node01", "node02")
	})
	t.Run("a lock-out is tried on one node and taken back", func(t *testing.T) {
		result := Run(t, "apply", withSSHD("{settings: {AllowUsers: nobody}}"), "--yes", "--json").Exits(1)
		for _, node := range result.Summary().Nodes {
			assert.Equal(t, event.Failed, node.Status)
		}
		assert.Len(t, result.Events[event.Step](), 1, "only the canary begins")
		assert.Contains(t, result.Stdout, "so it was rolled back")
		stillOpen(t, "head", "node01", "node02")
	})
	t.Run("the node takes it back by itself", func(t *testing.T) {
		abandon(t, "12s")
		l.Await(t, "node01", "! test -e /var/lib/hpcsetup/sshd/armed")
		stillOpen(t, "node01")
		l.Console(t, "node01", "pkill -x sleep -u admin || true").Exits(0)
	})
	t.Run("also when it restarts meanwhile", func(t *testing.T) {
		abandon(t, "1h")
		AsRoot(t, "podman", "restart", "--time", "0", l.Container("node01")).Exits(0)
		l.Await(t, "node01", "systemctl is-active ssh")
		stillOpen(t, "node01")
		assert.NotContains(t, l.Console(t, "node01", "systemctl list-unit-files; systemctl list-timers --all").Text(), "hpcsetup")
	})
	t.Run("a file that overrides ours is reported", func(t *testing.T) {
		profile := withSSHD("{settings: {ClientAliveInterval: 61}}")
		Run(t, "check", profile).Exits(0)
		l.Console(t, "node02", "echo 'ClientAliveInterval 5' >"+strings.Replace(dropIn, "hpcsetup", "cloud", 1)).Exits(0)
		assert.Contains(t, Run(t, "check", profile).Exits(3).Stdout, "node02  drift: sshd: another file overrides sshd's clientaliveinterval")
	})
}

func TestSSHDPolicyHoldsOnEveryKindOfNode(t *testing.T) {
	t.Parallel()
	l := NewLab(t, 3, "--link-rate", "0")
	l.Console(t, "head", "echo 'PasswordAuthentication yes' >/etc/ssh/sshd_config.d/50-cloud-init.conf").Exits(0)
	l.Console(t, "node01", "echo 'PasswordAuthentication yes' >/etc/ssh/sshd_config.d/00-first.conf").Exits(0)
	l.Console(t, "node02", `sed -i /^Include/d /etc/ssh/sshd_config; printf 'PermitRootLogin yes\nMatch Group sftp\n  X11Forwarding no\n' >>/etc/ssh/sshd_config`).Exits(0)
	l.Console(t, "node03", "systemctl disable --now ssh.service; systemctl enable --now ssh.socket").Exits(0)
	for _, startups := range []string{"20:30:60", "30:30:90"} {
		applies(t, l.WriteProfile(t, "policy", bare+"}\nsshd: {root_login: no, password_login: no, max_startups: '"+startups+"'}"))
		for _, host := range l.Hosts() {
			assert.Equal(t, "maxstartups "+startups+"\npasswordauthentication no\npermitrootlogin no",
				l.SSH(t, host, "sudo sshd -T | grep -E '^(maxstartups|passwordauthentication|permitrootlogin) ' | sort").Text(), host)
			refusal := Exec(t, "ssh", "-F", l.Path("ssh_config"), "-o", "BatchMode=yes", "nobody@"+host, "true").Exits(255).Stderr
			assert.Contains(t, refusal, "Permission denied (publickey)", "the sshd that runs on %s offers no password", host)
		}
	}
}
