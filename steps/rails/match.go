package rails

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// Node is a machine, and the link by which the others know it.
type Node struct {
	facts.Node
	Home facts.Link
}

// End is one node's part of a rail.
type End struct {
	// Rail is where it should be. Port is set over RDMA, and Link over TCP.
	Rail string
	Port facts.Port
	Link facts.Link
	// Rate is what it should carry, if that is known. Ends of one Class are like hardware.
	Rate  profiles.Rate
	Class string
	// Fault says why it cannot be used, with the remedy.
	Fault string
}

// Label is what the node calls it.
func (e End) Label() string {
	if e.Port.Device == "" {
		return e.Link.Name
	}
	return fmt.Sprintf("%s:%d", e.Port.Device, e.Port.Number)
}

// trained is the rate that it has, if it says.
func (e End) trained() float64 { return max(e.Port.Rate, e.Link.Rate) }

// NeedRDMA reports whether a fabric's nodes must be timed over RDMA.
func NeedRDMA(fabric profiles.Fabric, nodes []facts.Node) bool {
	return fabric.Transport == profiles.RDMA || fabric.Transport != profiles.TCP &&
		slices.ContainsFunc(nodes, func(n facts.Node) bool { return len(n.Adapters)+len(n.Ports) > 0 })
}

// Match returns each node's ends, and the ports that are left out. Nodes of one model are held to the same rails.
func Match(nodes []Node, fabric profiles.Fabric, rdma bool) (ends [][]End, leftOut []Offer) {
	ends = make([][]End, len(nodes))
	for _, members := range byModel(nodes) {
		alike := make([]facts.Node, len(members))
		for i, member := range members {
			alike[i] = nodes[member].Node
		}
		offers, wanted := Propose(alike), fabric.Rails
		if len(wanted) == 0 && rdma {
			wanted, leftOut = choose(offers, alike), append(leftOut, lists.Where(offers, func(o Offer) bool { return o.LeftOut != "" })...)
		} else if len(wanted) == 0 {
			wanted = []profiles.Rail{{}}
		}
		for _, rail := range wanted {
			found, rates := make([]End, len(members)), []float64{}
			for i, member := range members {
				if found[i] = linkOn(nodes[member], rail); rdma {
					found[i] = portOn(alike[i], rail, spares(alike[i], wanted, offers, len(alike), ends[member]))
				}
				if found[i].Fault == "" && found[i].trained() > 0 {
					rates = append(rates, found[i].trained())
				}
			}
			asked, _ := profiles.ParseRate(cmp.Or(rail.Rate, fabric.Rate)) // the profile's Check vouches for it
			for i, member := range members {
				ends[member] = append(ends[member], found[i].heldTo(cmp.Or(asked, profiles.Rate(Median(rates))), alike[i]))
			}
		}
	}
	return ends, leftOut
}

// byModel groups nodes by what a fault cannot change, as it can their adapters. Models that have one node go together.
func byModel(nodes []Node) (groups [][]int) {
	count, index := map[string]int{}, map[string]int{}
	for _, node := range nodes {
		count[node.Model]++
	}
	for i, node := range nodes {
		model := node.Model
		if count[model] == 1 {
			model = ""
		}
		if _, seen := index[model]; !seen {
			index[model], groups = len(groups), append(groups, nil)
		}
		groups[index[model]] = append(groups[index[model]], i)
	}
	return groups
}

// choose takes the proposal, unless the nodes agree on no places. Then the one rail is nowhere, and each gives its best port.
func choose(offers []Offer, nodes []facts.Node) (rails []profiles.Rail) {
	for _, offer := range Proposed(offers) {
		rails = append(rails, profiles.Rail{At: offer.At})
	}
	hasAll := func(n facts.Node) bool {
		return len(lists.Where(n.Ports, cabled)) >= len(rails)
	}
	if len(rails) == 0 || !slices.ContainsFunc(nodes, hasAll) {
		return []profiles.Rail{{}}
	}
	return rails
}

// spares are a node's active ports that may stand in for a rail: those in a slot where most of its peers have none cabled.
func spares(node facts.Node, rails []profiles.Rail, offers []Offer, peers int, taken []End) []facts.Port {
	return lists.Where(node.Ports, func(port facts.Port) bool {
		at := place(node, port)
		usual := slices.ContainsFunc(offers, func(o Offer) bool { return o.At == at && 2*o.Nodes > peers }) || slices.Contains(rails, profiles.Rail{At: at})
		return port.Active() && (!usual || rails[0].At == "") && !slices.ContainsFunc(taken, func(e End) bool { return e.Port == port })
	})
}

func portOn(node facts.Node, rail profiles.Rail, spares []facts.Port) End {
	subnet, bySubnet := rail.Subnet()
	port, found := lists.First(node.Ports, func(p facts.Port) bool {
		return rail.At != "" && place(node, p) == rail.At || bySubnet && subnet.Contains(subnetOf(node, p).Addr())
	})
	if !found && !bySubnet && len(spares) > 0 {
		port, found = slices.MaxFunc(spares, func(a, b facts.Port) int { return cmp.Compare(a.Rate, b.Rate) }), true
	} else if !found && rail.At == "" {
		port, found = lists.First(node.Ports, cabled)
	}
	end := End{Rail: rail.At, Port: port}
	switch {
	case !found && !slices.ContainsFunc(node.Ports, facts.Port.Active):
		end.Fault = "it has no active RDMA port; check its adapter, cable and driver, or set fabric.transport to tcp"
	case !found:
		end.Fault = "it has no port at " + rail.At + "; check that adapter, or list the right ones in fabric.rails"
	case !cabled(port):
		end.Fault = "its port " + end.Label() + " is down; check the cable and the switch"
	case !port.Active():
		end.Fault = "its port " + end.Label() + " is waiting for a subnet manager; start one on a switch, or name a node for it in fabric.opensm"
	}
	return end
}

func linkOn(node Node, rail profiles.Rail) End {
	end, found := End{Rail: rail.At, Link: node.Home}, rail.At == ""
	if subnet, bySubnet := rail.Subnet(); bySubnet {
		end.Link, found = lists.First(node.Links, func(l facts.Link) bool { return subnet.Contains(l.Address.Addr()) })
	}
	if !found {
		end.Fault = "it has no link that is up at " + rail.At + "; check that interface, or list the right subnets in fabric.rails"
	}
	return end
}

func (e End) heldTo(rate profiles.Rate, node facts.Node) End {
	adapter, _ := lists.First(node.Adapters, func(d facts.Device) bool { return d.Address == e.Port.Address })
	e.Rate, e.Class = rate, fmt.Sprint(rate, e.trained(), adapter.ID, node.Arch)
	// FDR's 56 Gbit/s carries 54.5.
	if trained := profiles.Rate(e.trained()); e.Fault == "" && trained > 0 && trained < 0.95*rate {
		e.Fault = fmt.Sprintf("its port %s trained at %s, not %s; check the cable and the switch, or set fabric.rate to the data rate", e.Label(), trained, rate)
	}
	return e
}
