// Package facts says what a node is.
package facts

import "net/netip"

// Node is what the probe learned of one machine.
type Node struct {
	// Hostname is the kernel's, and FQDN is what that resolves to.
	Hostname, FQDN string
	// OS is ID@VERSION_ID from os-release, and Arch is from uname.
	OS, Arch string
	CPUs     int
	// Tools holds the paths of the programs of interest that the site has installed, by name.
	Tools map[string]string
	// MPIBanner is the first line of `mpiexec --version`.
	MPIBanner string
	// CUDAVersion is that of the nvcc in Tools.
	CUDAVersion string
	// GPUs and Adapters are NVIDIA's. Driver is the version of the GPU driver that is loaded.
	GPUs     []Device
	Adapters []Device
	Driver   string
	// PMI lists the ways in which Slurm can start an MPI, if there is a Slurm.
	PMI []string
	// Holds is whether hpcsetup has pinned packages there.
	Holds bool
	Ports []Port
	Links []Link
	SSHD  SSHD
	// AccountUID is the MPI account's, if it exists. TakenIDs are the candidate user and group ids that are in use.
	AccountUID int
	TakenIDs   []int
	// Job names the holder of a change that is still running.
	Job string
}

// Platform is what nodes must share to share binaries.
func (n Node) Platform() string { return n.OS + "/" + n.Arch }

// Device is a function on the PCI bus.
type Device struct {
	// ID is the device id, in four hexadecimal digits.
	Address, ID string
}

// Port is a port of an RDMA device.
type Port struct {
	Device string
	Number int
	Active bool
	// Rate is the data rate in bits a second.
	Rate float64
}

// Link is one address of a network interface.
type Link struct {
	Name    string
	Address netip.Prefix
	// Rate is in bits a second; it is zero where the interface is virtual or does not say.
	Rate float64
}

// SSHD is what matters of a node's SSH server.
type SSHD struct {
	// Address and Port are where the operator's connection arrived.
	Address netip.Addr
	Port    int
	// DropIns is whether sshd_config includes sshd_config.d.
	DropIns bool
	// Managed is whether hpcsetup has changed its configuration before.
	Managed bool
	// Keywords are those that the site's own files set, in lower case.
	Keywords []string
}
