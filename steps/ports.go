package steps

import (
	"net/netip"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// subnetManager runs opensm only where the profile asks for it: a second one can upset a fabric.
func (t Target) subnetManager() []Step {
	if !slices.Contains(t.Profile.Fabric.OpenSM, t.Name) {
		return nil
	}
	return []Step{packagesStep("opensm packages", "the subnet manager", Packages{Names: []string{"opensm"}}), {
		Name: "opensm", Title: "run the subnet manager", Needs: []string{"opensm packages"},
		Want: Script{Test: functions("ports") + "check_opensm\n", Do: functions("ports") + "put_opensm\n"},
	}}
}

// ports proves the RDMA stack by its effect.
func (t Target) ports() []Step {
	hasRDMA := len(t.node.Adapters)+len(t.node.Ports) > 0
	if !t.Stack.Has("ofed") || !hasRDMA || !t.IsCompute || t.node.Kernel.Running == "" || t.Profile.Fabric.Transport == profiles.TCP {
		return nil
	}
	steps := []Step{{
		Name: "ports", Title: "see that an RDMA port is active", Needs: []string{stepReboot, stepPackages}, RedoAfter: []string{stepReboot},
		Want: Script{Test: functions("ports") + "check_ports\n", Do: functions("ports") + "await_ports\n"},
	}}
	if t.Profile.Fabric.IPoIB == "" {
		return steps
	}
	address := t.ipoibAddress()
	return append(steps, Step{
		Name: "IPoIB", Title: "give its first InfiniBand interface an address in " + t.Profile.Fabric.IPoIB, Needs: []string{"ports"},
		Want: Script{Test: functions("ports") + shell.Line("check_ipoib", address), Do: functions("ports") + shell.Line("put_ipoib", address)},
	})
}

// ipoibAddress ends as the node's address in the cluster does, so that it stays the same whichever nodes come and go.
func (t Target) ipoibAddress() string {
	subnet := netip.MustParsePrefix(t.Profile.Fabric.IPoIB).Masked()
	address := subnet.Addr().As16()
	if i := slices.IndexFunc(t.Lock.Roster, func(m profiles.Member) bool { return m.Name == t.Name }); i >= 0 {
		own, _ := netip.ParseAddr(t.Lock.Roster[i].Address)
		for bit := 128 - subnet.Addr().BitLen() + subnet.Bits(); bit < 128; bit++ {
			address[bit/8] |= own.As16()[bit/8] & (0x80 >> (bit % 8))
		}
	}
	return netip.PrefixFrom(netip.AddrFrom16(address).Unmap(), subnet.Bits()).String()
}
