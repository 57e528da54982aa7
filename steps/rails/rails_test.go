package rails

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// server has three rails, a storage port of the same rate, a slower port for management, and one with no cable.
func server(edit func(*facts.Node)) Node {
	node := facts.Node{Model: "server", FileServers: []netip.Addr{netip.MustParseAddr("10.4.0.200")}}
	for i, port := range []facts.Port{
		{State: "ACTIVE", Layer: infiniBand, Rate: 400e9}, {State: "ACTIVE", Layer: infiniBand, Rate: 400e9}, {State: "ACTIVE", Layer: infiniBand, Rate: 400e9},
		{State: "ACTIVE", Layer: infiniBand, Rate: 400e9}, {State: "ACTIVE", Layer: "Ethernet", Rate: 25e9}, {State: "DOWN", Layer: infiniBand, Rate: 40e9},
	} {
		port.Device, port.Number, port.Address, port.Link = fmt.Sprint("mlx5_", i), 1, fmt.Sprintf("0000:%d0:00.0", i+1), fmt.Sprint("ib", i)
		node.Ports = append(node.Ports, port)
		node.Links = append(node.Links, facts.Link{Name: port.Link, Address: netip.MustParsePrefix(fmt.Sprintf("10.%d.0.1/16", i+1))})
	}
	if edit != nil {
		edit(&node)
	}
	return Node{Node: node}
}

func described(ends []End) (all []string) {
	for _, end := range ends {
		if end.Fault == "" {
			all = append(all, end.Label())
		} else {
			all = append(all, fmt.Sprintf("%.48s", end.Fault))
		}
	}
	return all
}

func TestStorageAndUnusedPortsAreLeftOut(t *testing.T) {
	var reasons []string
	for _, offer := range Propose([]facts.Node{server(nil).Node, server(nil).Node}) {
		reasons = append(reasons, offer.LeftOut)
	}
	assert.Equal(t, []string{"", "", "", "its subnet has a file server", "slower than the others", "unused"}, reasons)
}

func TestANodeIsHeldToItsPeersRails(t *testing.T) {
	for want, edit := range map[string]func(*facts.Node){
		"mlx5_1:1": nil,
		"mlx5_9:1": func(n *facts.Node) { n.Ports[1].Device = "mlx5_9" },
		"mlx5_8:1": func(n *facts.Node) { n.Ports[1].Device, n.Ports[1].Address = "mlx5_8", "0000:f0:00.0" },
		"it has no port at 0000:20:00.0; check that adapt": func(n *facts.Node) { n.Ports = slices.Delete(n.Ports, 1, 2) },
		"its port mlx5_1:1 is down; check the cable and t": func(n *facts.Node) { n.Ports[1].State = "DOWN" },
		"its port mlx5_1:1 is waiting for a subnet manage": func(n *facts.Node) { n.Ports[1].State = "INIT" },
		"its port mlx5_1:1 trained at 200 Gbit/s, not 400": func(n *facts.Node) { n.Ports[1].Rate /= 2 },
	} {
		ends, _ := Match([]Node{server(nil), server(edit), server(nil)}, profiles.Fabric{}, true)
		assert.Equal(t, []string{"mlx5_0:1", want, "mlx5_2:1"}, described(ends[1]))
		assert.Equal(t, []string{"mlx5_0:1", "mlx5_1:1", "mlx5_2:1"}, described(ends[0]))
	}
}

func TestAFabricWithNoSubnetManagerIsNotPassedOverForEthernet(t *testing.T) {
	waiting := func(n *facts.Node) { n.Ports = n.Ports[3:]; n.Ports[0].State = "INIT" }
	ends, _ := Match([]Node{server(waiting), server(waiting)}, profiles.Fabric{}, true)
	assert.Equal(t, []string{"its port mlx5_3:1 is waiting for a subnet manage"}, described(ends[0]))
}

func TestTheProfilesRailsHoldWhereEveryNodeFallsShort(t *testing.T) {
	fabric := profiles.Fabric{Rate: "400gbit", Rails: []profiles.Rail{{At: "10.2.0.0/16"}, {At: "0000:50:00.0"}, {At: "0000:50:00.0/2"}, {At: "10.5.0.0/16", Rate: "25gbit"}}}
	ends, _ := Match([]Node{server(nil), server(nil)}, fabric, true)
	assert.Equal(t, []string{"mlx5_1:1", "its port mlx5_4:1 trained at 25 Gbit/s, not 400 ", "it has no port at 0000:50:00.0/2; check that ada", "mlx5_4:1"}, described(ends[0]))
}

func TestOtherModelsHaveRailsOfTheirOwn(t *testing.T) {
	desktop := func(model string, slot int) Node {
		return server(func(n *facts.Node) { n.Model, n.Ports = model, n.Ports[slot:slot+1] })
	}
	ends, _ := Match([]Node{server(nil), server(nil), desktop("a", 0), desktop("b", 1)}, profiles.Fabric{}, true)
	assert.Len(t, ends[0], 3)
	assert.Equal(t, []string{"mlx5_0:1", "mlx5_1:1"}, described(append(ends[2], ends[3]...)))
}
