package steps

import (
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// firewall is met on a node that filters nothing, so only one that does gets a rule.
func (t Target) firewall() []Step {
	if t.node.Tools["nft"]+t.node.Tools["iptables"] == "" || !t.Stack.Has("mpi") || !profiles.On(t.Profile.Manage.Firewall) {
		return nil
	}
	return []Step{t.opening}
}

// openFirewall grows with the cluster, so it is made once.
func (c Cluster) openFirewall() Step {
	addresses := c.addresses()
	// The tag stands in the rule's comment, so that a rule for another set of nodes is seen to be stale.
	set := shell.Set("addresses", strings.Join(addresses, " ")) + shell.Set("tag", "hpcsetup-"+Digest(addresses...)[:12]) + functions("firewall")
	return Step{
		Name: "firewall", Title: "open TCP ports 1024-65535 in its firewall for MPI, to the cluster's own addresses only",
		Want: Script{Test: set + "check_firewall\n", Do: set + shell.Line("put_firewall", "# "+managedNote+"\n"+set+"open_filters\n")},
	}
}
