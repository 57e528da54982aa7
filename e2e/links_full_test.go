//go:build full

package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

const everyone = "0.0.0.0/0"

func TestEightNodes(t *testing.T) {
	l, profile := installed(t, 8, "")
	blames := func(t *testing.T, want map[string]string, args ...string) event.Summary {
		t.Helper()
		summary := Run(t, append([]string{"validate", "--json"}, args...)...).Exits(1).Summary()
		got := reasons(summary)
		t.Logf("%d rounds, %.0f s: %v", summary.Verdict.Rounds, summary.Seconds, got)
		require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
		for node, reason := range want {
			assert.Contains(t, got[node], reason)
		}
		return summary
	}
	const sending, receiving = "slow: slow when sending, with every partner", "slow: slow when receiving, with every partner"
	t.Run("slow to send", func(t *testing.T) {
		l.SlowSending(t, "node03", "70mbit")
		blames(t, map[string]string{"node03": sending}, profile)
	})
	t.Run("slow to receive", func(t *testing.T) {
		l.SlowReceiving(t, "node08", everyone, "70mbit")
		blames(t, map[string]string{"node08": receiving}, profile)
	})
	t.Run("two that are partners", func(t *testing.T) {
		l.SlowSending(t, "node04", "70mbit")
		l.SlowReceiving(t, "node05", everyone, "70mbit")
		blames(t, map[string]string{"node04": sending, "node05": receiving}, profile)
	})
	path := func(from, to string, flags ...string) func(*testing.T) {
		return func(t *testing.T) {
			l.SlowReceiving(t, to, l.Address(t, from), "70mbit")
			want := "slow on the path from " + from + " to " + to + ", though each is good with others"
			blames(t, map[string]string{from: want, to: want}, append(flags, profile)...)
		}
	}
	t.Run("a path", path("node02", "node06"))
	t.Run("a path that only all pairs cross", path("node07", "node04", "--all-pairs"))
	t.Run("new nodes that are slow alike, against good ones", func(t *testing.T) {
		l.SlowSending(t, "node07", "88mbit")
		l.SlowSending(t, "node08", "88mbit")
		summary := blames(t, map[string]string{"node07": sending, "node08": sending}, profile, "--nodes", "node[06-08]", "--against", "node[01-04]")
		assert.Len(t, summary.Nodes, 3)
	})
	t.Run("every link at half of the profile's rate", func(t *testing.T) {
		want := map[string]string{}
		for _, node := range lab.Compute(l.Nodes) {
			l.SlowSending(t, node, "50mbit")
			want[node] = "slow, as are its partners"
		}
		blames(t, want, profile)
	})
	t.Run("a second rail, slow on one node and missing on another", func(t *testing.T) {
		for _, node := range lab.Compute(4) {
			rate := map[bool]string{false: "50mbit", true: "30mbit"}[node == "node03"]
			l.Console(t, node, "ip link add rail"+node[4:]+" link eth0 up type macvlan; ip address add 192.0.2.1"+node[4:]+"/24 dev rail"+node[4:]+
				"; tc qdisc add dev rail"+node[4:]+" root tbf burst 64k latency 50ms rate "+rate).Exits(0)
		}
		rails := "fabric:\n  rails: [" + l.Address(t, "head") + "/24, {at: 192.0.2.0/24, rate: 50mbit}]\n"
		Write(t, profile, strings.Replace(Read(t, profile), "fabric:\n", rails, 1))
		blames(t, map[string]string{"node03": "slow: on rail03, slow when sending", "node05": "failed: port: it has no link that is up at 192.0.2.0/24"}, profile, "--nodes", "node[01-05]")
	})
}

func TestOtherFirewallsAreOpened(t *testing.T) {
	l, profile := installed(t, 3, "iptables")
	everywhere(t, l, "systemctl mask polkit firewalld") // polkit cannot run in a container, and firewalld would wait for it
	Run(t, "apply", Write(t, profile, strings.Replace(Read(t, profile), "[iptables]", "[iptables, ufw, firewalld]", 1)), "--yes", "--no-validate").Exits(0)
	l.Console(t, "node01", "iptables -A INPUT -m state --state ESTABLISHED -j ACCEPT; iptables -A INPUT -i lo -j ACCEPT; iptables -A INPUT -p tcp --dport 22 -j ACCEPT; iptables -P INPUT DROP").Exits(0)
	l.Console(t, "node02", "sed -i s/IPV6=yes/IPV6=no/ /etc/default/ufw; ufw logging off; ufw allow 22; ufw --force enable").Exits(0)
	l.Console(t, "node03", `rm /usr/share/dbus-1/system-services/*PolicyKit*; systemctl reload dbus
systemctl unmask firewalld; systemctl start firewalld; firewall-cmd --add-port=4321/tcp`).Exits(0)
	require.Len(t, diagnoses(t, l, profile), 3)
	summary := Run(t, "apply", profile, "--yes", "--json").Exits(0).Summary()
	assert.Equal(t, map[string]int{"node01": 1, "node02": 1, "node03": 1}, changed(summary))
	l.Console(t, "node03", "firewall-cmd --query-port=4321/tcp; firewall-cmd --reload").Exits(0)
	Run(t, "check", profile).Exits(0)

	everywhere(t, l, asTheSites("iptables ufw firewalld"))
	Run(t, "remove", profile, "--yes").Exits(0)
	for node, rules := range map[string]string{"node01": "iptables -S", "node02": "iptables -S", "node03": "firewall-cmd --list-rich-rules; firewall-cmd --permanent --list-rich-rules"} {
		assert.NotRegexp(t, "hpcsetup|1024", l.Console(t, node, rules).Text(), node)
	}
}
