package validate

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// settings is shell that sets a rank up, given its $host.
func (r *run) settings(l load, ends []end) string {
	hosts := map[string][]string{}
	var all []string
	for _, e := range ends {
		own := e.settings(l, r.rdma)
		if hosts[own] == nil {
			all = append(all, own)
		}
		hosts[own] = append(hosts[own], shell.Quote(e.Facts.Hostname))
	}
	script := "case $host in "
	for _, own := range all {
		script += strings.Join(hosts[own], "|") + ") " + own + ";; "
	}
	return script + "esac"
}

// settings force a rank onto its rail, whichever of UCX, libfabric and its own transports its MPI uses.
// Left alone, each falls back quietly, and a figure would prove nothing.
func (e end) settings(l load, rdma bool) string {
	memory, name := "self", e.Label()
	if l.onGPU {
		memory = "self,cuda"
	}
	variables := []string{
		"UCX_TLS=tcp," + memory, "UCX_NET_DEVICES=" + name, "FI_PROVIDER=tcp", "FI_TCP_IFACE=" + name, "MPIR_CVAR_NEMESIS_TCP_NETWORK_IFACE=" + name,
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=tcp,self", e.onlyInterface(), "NCCL_NET=Socket",
	}
	if rdma {
		variables = []string{
			"UCX_TLS=ib," + memory, "UCX_NET_DEVICES=" + name, "MV2_IBA_HCA=" + e.Port.Device,
			"OMPI_MCA_pml=ucx", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any", "NCCL_NET=IB",
		}
	}
	if l.onGPU {
		variables = append(variables, "CUDA_DEVICE_ORDER=PCI_BUS_ID", fmt.Sprint("CUDA_VISIBLE_DEVICES=", e.nearestGPU()), "LOCAL_RANK=0")
	}
	if variables = append(variables, "NCCL_SOCKET_IFNAME="+e.home.Name); l.title != ncclTitle { // which uses every rail and socket
		variables = append(variables, "near="+e.sysfs()+"/device")
	}
	return strings.TrimSpace(shell.Line("export", variables...))
}

// onlyInterface is in the site's own terms, since Open MPI refuses to both include and exclude.
func (e end) onlyInterface() string {
	if !e.able("exclude") {
		return "OMPI_MCA_btl_tcp_if_include=" + e.Link.Name
	}
	others := lists.Where(e.Facts.Links, func(l facts.Link) bool { return l.Name != e.Link.Name })
	return "OMPI_MCA_btl_tcp_if_exclude=" + strings.Join(append(lists.Collect(others, func(l facts.Link) string { return l.Name }), "lo"), ",")
}

func (e end) sysfs() string {
	if e.Port.Device != "" {
		return "/sys/class/infiniband/" + e.Port.Device
	}
	return "/sys/class/net/" + e.Link.Name
}

// nearestGPU is the index of the one whose bus is closest to the adapter's, as that of a neighbour on a PCIe switch is.
func (e end) nearestGPU() (nearest int) {
	distance := func(i int) int {
		apart := bus(e.Facts.GPUs[i].Address) - bus(e.Port.Address)
		return max(apart, -apart)
	}
	for i := range e.Facts.GPUs {
		if distance(i) < distance(nearest) {
			nearest = i
		}
	}
	return nearest
}

func bus(address string) int {
	var domain, number int
	_, _ = fmt.Sscanf(address, "%x:%x", &domain, &number) // a port with no address is on bus 0
	return domain<<8 | number
}
