// Package rails works out which links of each node carry MPI, and what each of them should deliver.
package rails

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

const infiniBand = "InfiniBand"

// Offer is a place where nodes have an RDMA port.
type Offer struct {
	At, Layer string
	Rate      profiles.Rate
	// Nodes counts those on which it is cabled. LeftOut says why it is not proposed, if it is not.
	Nodes   int
	LeftOut string

	storage bool
}

// Propose returns the places of like nodes' ports, in the order of the PCI bus.
func Propose(nodes []facts.Node) []Offer {
	found, rates := map[string]Offer{}, map[string][]float64{}
	for _, node := range nodes {
		for _, port := range node.Ports {
			at := place(node, port)
			offer := found[at]
			if offer.At = at; cabled(port) {
				subnet := subnetOf(node, port)
				offer.Nodes, offer.Layer, rates[at] = offer.Nodes+1, port.Layer, append(rates[at], port.Rate)
				offer.Rate, offer.storage = profiles.Rate(Median(rates[at])), offer.storage || slices.ContainsFunc(node.FileServers, subnet.Contains)
			}
			found[at] = offer
		}
	}
	delete(found, "")
	offers := slices.SortedFunc(maps.Values(found), func(a, b Offer) int { return cmp.Compare(a.At, b.At) })
	leaveOut := func(why string, unless int, such func(Offer) bool) {
		if len(slices.DeleteFunc(Proposed(offers), such)) < unless {
			return
		}
		for i, offer := range offers {
			if offer.LeftOut == "" && such(offer) {
				offers[i].LeftOut = why
			}
		}
	}
	leaveOut("unused", 0, func(o Offer) bool { return 2*o.Nodes < len(nodes) })
	var fastest profiles.Rate
	for _, offer := range Proposed(offers) {
		fastest = max(fastest, offer.Rate)
	}
	leaveOut("slower than the others", 1, func(o Offer) bool { return o.Rate < fastest })
	leaveOut("Ethernet beside InfiniBand", 1, func(o Offer) bool { return o.Layer != infiniBand })
	// One of two rails often carries storage as well as MPI.
	leaveOut("its subnet has a file server", 2, func(o Offer) bool { return o.storage })
	return offers
}

// Proposed returns the offers that are not left out.
func Proposed(offers []Offer) []Offer {
	return lists.Where(offers, func(o Offer) bool { return o.LeftOut == "" })
}

// cabled is also true of a port that waits for a subnet manager, which must fail and not be overlooked.
func cabled(port facts.Port) bool { return port.State != "DOWN" }

// place is a port's PCI position, or where it has none, its subnet.
func place(node facts.Node, port facts.Port) string {
	switch subnet := subnetOf(node, port); {
	case port.Address != "" && port.Number > 1:
		return fmt.Sprintf("%s/%d", port.Address, port.Number)
	case port.Address == "" && subnet.IsValid():
		return subnet.String()
	}
	return port.Address
}

func subnetOf(node facts.Node, port facts.Port) netip.Prefix {
	link, _ := lists.First(node.Links, func(l facts.Link) bool { return l.Name == port.Link })
	return link.Address.Masked()
}

// Median takes the higher of two middle values, so that one bad node of two does not set the standard.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
