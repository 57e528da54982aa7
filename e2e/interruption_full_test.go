//go:build full

package e2e

import (
	"os"
	"regexp"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/e2e/standin"
)

func TestInterruptions(t *testing.T) {
	l, site := NewLab(t, 1, "--link-rate", "0"), standin.New(t)
	site.Distribution(l, append(standin.Empty("1", "quick", "after"), standin.Gated("one", "postinst"), standin.Gated("two", "postinst"), standin.Gated("three", "postinst"),
		standin.Gated("under", "postinst"), standin.Package{Name: "top", Version: "1", Fields: "Depends: under"},
		standin.Gated("below", "preinst"), standin.Package{Name: "above", Version: "1", Fields: "Depends: below"})...)
	with := func(rest string) string { return l.WriteProfile(t, "p", bare+", "+rest+"}") }
	applies(t, with("packages: []"))
	begin := func(t *testing.T, name, gate string) *Background {
		run := Start(t, "apply", with("packages: ["+name+"]"), "--yes", "--no-validate", "--nodes", "node01")
		l.Await(t, "node01", "test -e /run/"+gate+".begun")
		return run
	}
	finish := func(t *testing.T, name, gate string) {
		l.Console(t, "node01", "touch /run/"+gate+".go").Exits(0)
		applyJSON(t, 0, with("packages: ["+name+"]"), "--nodes", "node01")
		assert.Empty(t, l.Console(t, "node01", "dpkg -s "+name+" >/dev/null; dpkg --audit; ls /var/cache/hpcsetup/artifacts; ls /run/hpcsetup | grep lease || true").Text())
	}

	t.Run("a held package lock is waited for, and its holder named", func(t *testing.T) {
		l.Console(t, "node01", `mkdir -p /root/own/DEBIAN; printf 'Package: own\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >/root/own/DEBIAN/control
printf '#!/bin/sh\ntouch /run/own.begun; until [ -e /run/own.go ]; do sleep 0.1; done' >/root/own/DEBIAN/postinst; chmod +x /root/own/DEBIAN/postinst
dpkg-deb -b /root/own /root/own.deb; systemd-run dpkg -i /root/own.deb`).Exits(0)
		l.Await(t, "node01", "test -e /run/own.begun")
		assert.Regexp(t, `dpkg \(process \d+ of root\) has held the package manager for over 1 s`, applyJSON(t, 1, with("packages: [quick], lock_wait: 1s"), "--nodes", "node01")["node01"].Reason)
		run := Start(t, "apply", with("packages: [quick]"), "--yes", "--no-validate", "--nodes", "node01").Says("node01 is waiting for dpkg (process")
		l.Console(t, "node01", "pgrep -x dpkg; touch /run/own.go").Exits(0)
		run.End().Exits(0)
	})
	t.Run("Ctrl-C leaves the package manager to finish, and says so", func(t *testing.T) {
		run := begin(t, "one", "one")
		require.NoError(t, run.Process.Signal(os.Interrupt))
		out := run.End().Exits(130).Stdout
		assert.Contains(t, out, `node01  skipped: interrupted; its step "packages", and the rest of that job, still run`)
		assert.Contains(t, out, "Resume: hpcsetup apply "+l.Path("p.yaml")+" --yes")
		l.Await(t, "node01", "! pgrep -u admin")
		l.Console(t, "node01", "pgrep -x dpkg").Exits(0)
		finish(t, "one", "one")
	})
	t.Run("a second operator is turned away, until the first is dead", func(t *testing.T) {
		first := begin(t, "two", "two")
		other := l.WriteProfile(t, "other", bare+", packages: [after]}")
		assert.Regexp(t, `the head head is taken: \S+ \(process \d+, since .*\) is changing it`, Run(t, "apply", other, "--yes", "--nodes", "head").Exits(1).Stderr)
		l.Console(t, "head", "! dpkg -s after").Exits(0)
		require.NoError(t, first.Process.Kill())
		first.End()
		finish(t, "two", "two")
	})
	t.Run("a silent operator's lease is taken over, and that run then changes nothing", func(t *testing.T) {
		first := Start(t, "apply", l.WriteProfile(t, "slow", bare+", packages: [three]}\nsshd: {max_startups: 77}"), "--yes", "--no-validate", "--nodes", "head")
		l.Await(t, "head", "test -e /run/three.begun")
		require.NoError(t, first.Process.Signal(syscall.SIGSTOP))
		l.Console(t, "head", `touch /run/three.go; read -r renewed rest </run/hpcsetup/lease; echo "$((renewed - 100)) $rest" >/run/hpcsetup/lease`).Exits(0)
		applyJSON(t, 0, with("packages: [after]"), "--nodes", "head")
		require.NoError(t, first.Process.Signal(syscall.SIGCONT))
		assert.Contains(t, first.End().Exits(1).Stdout, "another run took the node over")
		l.Console(t, "head", "! grep 77 /etc/ssh/sshd_config.d/*").Exits(0)
	})
	t.Run("a node that failed is retried from the live view", func(t *testing.T) {
		l.Console(t, "node01", "systemctl stop ssh").Exits(0)
		term := Open(t, "apply", with("packages: [quick]"), "--no-validate").Expect("apply this plan").Type(Enter).Expect("node01  unreachable", "r retry")
		l.Console(t, "node01", "dpkg --remove quick; rm /etc/hpcsetup/hostfile; systemctl start ssh").Exits(0)
		term.Type("r").Expect("Applied 2 steps on 1 node").Type("q").Exits(0)
		assert.Empty(t, Run(t, "check", with("packages: [quick]"), "--quiet").Text())
		latest := regexp.MustCompile(`(\S+) +apply +` + regexp.QuoteMeta(l.Path("p.yaml"))).FindStringSubmatch(Run(t, "history").Text())[1]
		assert.Contains(t, Run(t, "history", latest, "--nodes", "node01").Text(), "node01: Setting up quick")
	})
	for state, names := range map[string][2]string{"half configured": {"top", "under"}, "half unpacked": {"above", "below"}} {
		t.Run("what a crash left "+state+" is repaired", func(t *testing.T) {
			run := begin(t, names[0], names[1])
			AsRoot(t, "podman", "restart", "--time", "0", l.Container("node01")).Exits(0)
			assert.Contains(t, run.End().Exits(1).Stdout, "the connection was lost")
			l.Await(t, "node01", "systemctl is-active ssh")
			assert.Contains(t, l.Console(t, "node01", "apt-get install quick").Exits(100).Stderr, "dpkg was interrupted")
			finish(t, names[0], names[1])
			assert.Equal(t, names[1], l.Console(t, "node01", "apt-mark showauto "+names[1]).Text())
		})
	}
	t.Run("remove takes only what was ours, and leaves a later version's state alone", func(t *testing.T) {
		l.Console(t, "head", "echo 2 >/var/lib/hpcsetup/ledger/version").Exits(0)
		assert.Contains(t, Run(t, "remove", with("packages: []"), "--yes").Exits(1).Stdout, "head  failed: its /var/lib/hpcsetup: format version 2 is newer")
		l.Console(t, "head", "id hpcsetup").Exits(0)
		assert.Equal(t, "own\n127.0.0.1\tlocalhost\n127.0.1.1\tnode01",
			l.SSH(t, "node01", "dpkg-query -W -f '${Package}\\n' own top under quick 2>/dev/null; cat /etc/hosts; find /etc /var -name '*hpcsetup*' 2>/dev/null; ! id hpcsetup 2>/dev/null").Text())
	})
}
