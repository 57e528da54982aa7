package probe

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// fileServer finds the addresses in a mount's source and in NFS's addr option, but not in its clientaddr.
var fileServer = regexp.MustCompile(`(?:^|[,:]|,addr=)(\d+\.\d+\.\d+\.\d+)`)

func readHardware(node *facts.Node, key string, w words) {
	switch key {
	case "pci":
		addDevice(node, w)
	case "bridge":
		node.Switches++
		node.Adapters = slices.DeleteFunc(node.Adapters, func(d facts.Device) bool { return d.Address == w.at(0) })
		node.Bridges = append(node.Bridges, w.at(0))
	case "driver":
		node.Driver = w.at(0)
	case "runfile":
		node.Runfile = true
	case "port":
		if slices.Contains(node.Bridges, w.at(2)) {
			return
		}
		node.Ports = append(node.Ports, facts.Port{
			Device: w.at(0), Number: w.number(1), Address: strings.Trim(w.at(2), "-"), State: w.at(3), Layer: w.at(4), Rate: dataRate(w.decimal(5), w[len(w)-1]),
		})
	case "port-link":
		if i := slices.IndexFunc(node.Ports, func(p facts.Port) bool { return p.Device == w.at(0) && p.Number == w.number(1) }); i >= 0 {
			node.Ports[i].Link = w.at(2)
		}
	case "mount":
		for _, found := range fileServer.FindAllStringSubmatch(w.at(0)+","+w.at(1), -1) {
			if address, err := netip.ParseAddr(found[1]); err == nil {
				node.FileServers = append(node.FileServers, address)
			}
		}
	case "desktop":
		node.Desktop = true
	case "kernel":
		// A release becomes part of the names of packages and paths.
		if node.Kernel.BootID = w.at(1); profiles.CheckWord(w.at(0)) == nil {
			node.Kernel.Running, node.Kernel.Next = w.at(0), w.at(0)
		}
		if profiles.CheckWord(w.at(2)) == nil {
			node.Kernel.Next = w.at(2)
		}
	case "secure-boot":
		node.Kernel.SecureBoot = true
	case "passphrase":
		node.Kernel.Passphrase = true
	case "nouveau":
		node.Kernel.Nouveau = true
	case "rdma-user":
		node.Kernel.RDMAUsers = append(node.Kernel.RDMAUsers, w.at(0))
	}
}

// addDevice goes by class, as NVIDIA also makes sound devices.
func addDevice(node *facts.Node, w words) {
	device := facts.Device{Address: w.at(0), ID: strings.TrimPrefix(w.at(3), "0x"), Width: w.number(4), MaxWidth: w.number(5)}
	switch kind := fmt.Sprintf("%s %.6s", w.at(1), w.at(2)); kind {
	case "0x10de 0x0300", "0x10de 0x0302":
		device.Display = kind == "0x10de 0x0300"
		node.GPUs = append(node.GPUs, device)
	case "0x10de 0x0680":
		node.Switches++
	case "0x15b3 0x0200", "0x15b3 0x0207", "0x15b3 0x0280", "0x15b3 0x0c06":
		node.Adapters = append(node.Adapters, device)
	}
}

// dataRate takes the line coding off a rate such as "40 Gb/sec (4X QDR)". From EDR on, the kernel already has.
func dataRate(gigabits float64, lastWord string) float64 {
	switch lastWord {
	case "SDR)", "DDR)", "QDR)":
		gigabits *= 8.0 / 10
	case "FDR)":
		gigabits *= 64.0 / 66
	}
	return gigabits * 1e9
}
