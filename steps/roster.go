package steps

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// Seen is a node that answered.
type Seen struct {
	Name, HostKey string
	facts.Node
}

// Enrol writes the lock's roster: the profile's nodes as they were seen, or else as they were last seen.
// It returns, by name, why a node that was seen cannot be part of a cluster.
func (c *Cluster) Enrol(seen []Seen) (blockers map[string]string) {
	blockers = map[string]string{}
	members := map[string]profiles.Member{}
	for _, member := range c.Lock.Roster {
		members[member.Name] = member
	}
	networks := surveyNetworks(seen)
	wanted, _ := netip.ParsePrefix(c.Profile.Fabric.Network) // not valid if it is not set
	hostnames := map[string]string{}
	for _, node := range seen {
		address := networks.choose(node.Links, wanted, members[node.Name].Address)
		switch twin := hostnames[node.FQDN]; {
		case twin != "":
			blockers[node.Name] = fmt.Sprintf("it calls itself %s, as %s does; list a machine once, and give each its own hostname", node.FQDN, twin)
			delete(members, node.Name)
		case strings.HasPrefix(node.Hostname, "localhost") || profiles.CheckHost(node.FQDN) != nil:
			blockers[node.Name] = "it has no usable hostname; set one with hostnamectl"
		case !address.IsValid():
			blockers[node.Name] = "it has no address of its own on the cluster's network; check its interfaces, and fabric.network"
		default:
			hostnames[node.FQDN] = node.Name
			members[node.Name] = profiles.Member{Name: node.Name, Hostname: node.FQDN, Address: address.String(), Port: node.SSHD.Port, HostKey: node.HostKey}
		}
	}
	c.Lock.Roster = nil
	for _, name := range c.Profile.Hosts() {
		if member, ok := members[name]; ok {
			c.Lock.Roster = append(c.Lock.Roster, member)
		}
	}
	c.opening, c.shares = c.openFirewall(), findShares(seen, c.Profile.Hosts()[0])
	return blockers
}

func (c Cluster) addresses() []string {
	return lists.Collect(c.Lock.Roster, func(m profiles.Member) string { return m.Address })
}

// Unfit says why the stack cannot be installed on a node, if it cannot.
func (c Cluster) Unfit(node facts.Node) string {
	if !catalog.Covers(c.Stack.OS, node.OS) {
		return fmt.Sprintf("it runs %s, and the stack is for %s; reinstall it, give it a profile of its own, or change stack.os", node.OS, c.Stack.OS)
	}
	for _, part := range c.Stack.Parts {
		if part.KernelModule != "" && node.Kernel.Running == "" && !c.Stack.Hardware[part.Component] {
			return fmt.Sprintf("it is a container, with no kernel of its own; set %s to none, or in the lab use --vm", part.Component)
		}
	}
	if c.Catalog.Architectures[node.Arch] == nil {
		return fmt.Sprintf("its architecture, %s, is not supported; x86_64 and aarch64 are", node.Arch)
	}
	return ""
}

// networks counts how the nodes' addresses are shared.
type networks struct {
	holders           map[netip.Addr]int
	members, arrivals map[netip.Prefix]int
}

func surveyNetworks(seen []Seen) networks {
	n := networks{map[netip.Addr]int{}, map[netip.Prefix]int{}, map[netip.Prefix]int{}}
	counted := map[string]bool{}
	for _, node := range seen {
		if counted[node.FQDN] { // one machine under two names
			continue
		}
		counted[node.FQDN] = true
		for _, link := range node.Links {
			n.holders[link.Address.Addr()]++
			n.members[link.Address.Masked()]++
			if link.Address.Addr() == node.SSHD.Address {
				n.arrivals[link.Address.Masked()]++
			}
		}
	}
	return n
}

// choose returns a node's address in the cluster: the one it had, or that in the subnet which most nodes share, and of
// those the one that the operator came in by. An address that several nodes hold is a local bridge, such as docker0.
func (n networks) choose(links []facts.Link, wanted netip.Prefix, previous string) netip.Addr {
	links = lists.Where(links, func(link facts.Link) bool {
		return n.holders[link.Address.Addr()] <= 1 && (!wanted.IsValid() || wanted.Contains(link.Address.Addr()))
	})
	if len(links) == 0 {
		return netip.Addr{}
	}
	if i := slices.IndexFunc(links, func(link facts.Link) bool { return link.Address.Addr().String() == previous }); i >= 0 {
		return links[i].Address.Addr()
	}
	return slices.MaxFunc(links, func(a, b facts.Link) int {
		x, y := a.Address.Masked(), b.Address.Masked()
		return cmp.Or(n.members[x]-n.members[y], n.arrivals[x]-n.arrivals[y])
	}).Address.Addr()
}
