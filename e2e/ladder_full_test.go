//go:build full

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

const (
	mvapich = "/opt/hpcsetup/mvapich/4.1"
	osuBw   = mvapich + "/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"
	sshDir  = "/var/lib/hpcsetup/home/.ssh"
)

// onlySSH is a firewall that lets nothing else in.
func onlySSH(otherwise string) string {
	return fmt.Sprintf(`printf 'flush ruleset\ntable inet site {\nchain in {\ntype filter hook input priority 0\nct state established,related accept\niif lo accept\ntcp dport 22 accept\n%s\n}\n}\n' >/etc/nftables.conf
systemctl restart nftables`, otherwise)
}

// diagnoses runs the ladder, and returns its faults by node. Each must come within 30 s, and nothing may be left running.
func diagnoses(t *testing.T, l *Lab, profile string, flags ...string) map[string]string {
	t.Helper()
	result := RunUntil(t, `"text":"timing`, append([]string{"validate", profile, "--json"}, flags...)...)
	faults := map[string]string{}
	for _, fault := range result.Events[event.Fault]() {
		faults[fault.Node] = fault.Rung + ": " + fault.Reason
		assert.Less(t, fault.Seconds, 30.0, fault.Reason)
		t.Logf("%s after %.0f s: %s", fault.Node, fault.Seconds, faults[fault.Node])
	}
	for node := range result.Summary().Nodes {
		l.Await(t, node, "! pgrep -u hpcsetup 'osu_|hydra|mpiexec|orted|prte|timeout'")
	}
	return faults
}

func brokenRungs(t *testing.T, l *Lab, profile string) {
	away := func(file string) (string, string) { return "mv " + file + " /root/kept", "mv /root/kept " + file }
	edited := func(file, script string) (string, string) {
		return "cp " + file + " /root/kept; sed '" + script + "' /root/kept >" + file, "cat /root/kept >" + file
	}
	rung := func(name, want string) func(damage, mend string) {
		return func(damage, mend string) {
			t.Run(name, func(t *testing.T) {
				l.Console(t, "node02", damage).Exits(0)
				defer func() { l.Console(t, "node02", mend).Exits(0) }()
				faults := diagnoses(t, l, profile)
				assert.Equal(t, []string{"node02"}, slices.Sorted(maps.Keys(faults)))
				assert.Regexp(t, want, faults["node02"])
			})
		}
	}
	rung("a name is missing", "^names: node04 does not resolve there")(edited("/etc/hosts", "/node04/d"))
	rung("a name is on loopback", "^names: node03 resolves to the wrong address, 127.0.1.1")(edited("/etc/hosts", "/node03/s/^[0-9.]*/127.0.1.1/"))
	rung("it takes no login", `^login: other nodes cannot log in to it as hpcsetup \(.*Permission denied`)(away(sshDir + "/authorized_keys"))
	rung("it has no key", `^login: it cannot log in to other nodes`)(away(sshDir + "/id_hpcsetup"))
	rung("MPI is elsewhere", "^PATH: it has no "+mvapich+"/bin/mpiexec")(away(mvapich))
	rung("the launcher's daemon is missing", "^PATH: .*hydra_pmi_proxy")(away(mvapich + "/bin/hydra_pmi_proxy"))
	rung("a firewall drops", "^reach: other nodes cannot reach its high TCP ports")(onlySSH("drop"), "systemctl stop nftables")
	rung("a firewall refuses", "^reach: ")(onlySSH("reject"), "systemctl stop nftables")
	rung("a bridge has the cluster's route", "^interface: its route to other nodes is through docker0")(
		"ip link add docker0 up type bridge; ip route add "+l.Address(t, "node03")+" dev docker0; ip route add "+l.Address(t, "node04")+" dev docker0", "ip link delete docker0")
	rung("memlock is lowered", "^memlock: a rank there may lock only 64 KiB")("echo '* - memlock 64' >/etc/security/limits.d/99-site.conf", "rm /etc/security/limits.d/99-site.conf")

	t.Run("every rank starts alone", func(t *testing.T) {
		// As under another MPI's launcher, the library finds nothing to join.
		everywhere(t, l, "mv "+osuBw+" "+osuBw+".real; printf '#!/bin/sh\\nexec env -i $0.real \"$@\"' >"+osuBw+"; chmod +x "+osuBw)
		defer everywhere(t, l, "mv "+osuBw+".real "+osuBw)
		faults := diagnoses(t, l, profile, "--nodes", "node[01-02]")
		assert.Len(t, faults, 2)
		assert.Regexp(t, "^two ranks: .*requires exactly two processes", faults["node01"])
	})
	t.Run("one launch does not reach all", func(t *testing.T) {
		damage, mend := edited("/etc/ssh/ssh_known_hosts", "/node04/d")
		l.Console(t, "node01", damage).Exits(0)
		defer l.Console(t, "node01", mend)
		faults := diagnoses(t, l, profile)
		assert.Regexp(t, "^all nodes: .*Host key verification failed", faults["node01"])
		assert.Equal(t, []string{"node01", "node04"}, slices.Sorted(maps.Keys(faults)))
	})
	t.Run("RDMA is asked of nodes that have none", func(t *testing.T) {
		faults := diagnoses(t, l, l.WriteProfile(t, "rdma", "stack: {mpi: mvapich@4.1}\nfabric: {transport: rdma}"))
		assert.Len(t, faults, l.Nodes)
		assert.Regexp(t, "^port: it has no active RDMA port", faults["node01"])
	})
}

func opensFirewall(t *testing.T, l *Lab, profile string) {
	l.Console(t, "node02", onlySSH("drop")).Exits(0)
	defer l.Console(t, "node02", "systemctl stop nftables")
	assert.Regexp(t, "On node02\n.*open TCP ports 1024-65535 in its firewall", Run(t, "plan", profile).Text())
	require.Equal(t, map[string]int{"node02": 1}, changed(Run(t, "apply", profile, "--yes", "--no-validate", "--json").Exits(0).Summary()))
	for _, verb := range []string{"reload", "restart"} {
		l.Console(t, "node02", "systemctl "+verb+" nftables").Exits(0)
		l.Await(t, "node02", "nft list ruleset | grep hpcsetup")
	}
	assert.Empty(t, diagnoses(t, l, profile))
	knock := "ssh -o ConnectTimeout=1 -p 5000 " + l.Address(t, "node02")
	assert.Contains(t, l.Console(t, "node01", knock).Stderr, "refused")
	assert.Contains(t, l.Console(t, "bastion", knock).Stderr, "timed out", "the rule is for the cluster alone")
}
