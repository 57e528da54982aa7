// Package facts says what a node is.
package facts

import (
	"net/netip"
	"time"
)

// Node is what the probe learned of one machine.
type Node struct {
	// Hostname is the kernel's, and FQDN is what that resolves to.
	Hostname, FQDN string
	// OS is ID@VERSION_ID from os-release, and Arch is from uname.
	OS, Arch string
	// Model is the maker's name for the machine.
	Model   string
	CPUs    int
	Kernel  Kernel
	Desktop bool

	// Tools holds the paths of the programs of interest that are installed, by name.
	Tools map[string]string
	// MPIBanner is the start of `mpiexec --version`. CUDAVersion is nvcc's, and OFEDVersion ofed_info's.
	MPIBanner, CUDAVersion, OFEDVersion string
	// MPIEnv is what a login sets for the site's MPI, once that has been looked for.
	MPIEnv map[string]string
	// PMI lists the ways in which Slurm can start an MPI, if there is a Slurm.
	PMI []string

	// GPUs, Switches and Adapters are NVIDIA's. Driver is the version of the GPU driver that is loaded.
	GPUs, Adapters []Device
	Switches       int
	Driver         string
	// Bridges are the PCI addresses of adapters that only manage switches.
	Bridges []string
	// Runfile is true where NVIDIA's own installer put a driver, which packages would clash with.
	Runfile bool
	Ports   []Port
	Links   []Link
	// FileServers are those of its network file systems.
	FileServers []netip.Addr
	SSHD        SSHD
	Site        Site

	// AccountUID is the MPI account's, if it exists. TakenIDs are the candidate user and group ids that are in use.
	AccountUID int
	TakenIDs   []int
	// Holds and Drained say whether hpcsetup has pinned packages there, and has drained it in Slurm.
	Holds, Drained bool
	// Ledger is the format version of hpcsetup's state there, or zero.
	Ledger int
	// Leftovers is true where an interrupted run left copies of artifacts.
	Leftovers bool
	// Job names the holder of a change that is still running.
	Job string
}

// Platform is what nodes must share to share packages.
func (n Node) Platform() string { return n.OS + "/" + n.Arch }

// Kernel is the one that a node runs. A container has none of its own, and then all is empty.
type Kernel struct {
	// Running and Next are releases; Next is the one that it would boot.
	Running, Next string
	BootID        string
	SecureBoot    bool
	// Passphrase is true where a disk is unlocked by hand at boot.
	Passphrase bool
	Nouveau    bool
	// RDMAUsers names the file systems that are built on the present RDMA modules.
	RDMAUsers []string
}

// Device is a function on the PCI bus.
type Device struct {
	// ID is the device id, in four hexadecimal digits.
	Address, ID string
	// Display is true of a GPU that can drive a screen, as consumer cards can.
	Display bool
	// Width is in lanes.
	Width, MaxWidth int
}

// Port is a port of an RDMA device.
type Port struct {
	Device string
	Number int
	// Address is its adapter's on the PCI bus, if it has one.
	Address string
	// Link names its network interface, if it has one.
	Link string
	// State is ACTIVE, INIT or DOWN, and Layer InfiniBand or Ethernet.
	State, Layer string
	// Rate is the data rate in bits a second.
	Rate float64
}

// Active reports whether the port can carry traffic.
func (p Port) Active() bool { return p.State == "ACTIVE" }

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
	// InDropIn and InBlock say where hpcsetup's settings stand.
	InDropIn, InBlock bool
	// Keywords are those that the site's own files set, in lower case. Early are those that sshd reads before our drop-in.
	Keywords, Early         []string
	AllowUsers, AllowGroups []string
}

// Site is how a node has been set up, where that changes what can be done there.
type Site struct {
	// Skew is how far its Clock is ahead of the workstation's.
	Clock time.Time
	Skew  time.Duration
	// Share identifies the file system under the prefix, if other nodes may have it too.
	Share    string
	Diskless bool
	// BarsNetworkHomes is true where SELinux keeps sshd out of NetworkHomes.
	NetworkHomes, BarsNetworkHomes bool
	// Adopts is true where PAM asks Slurm who may log in.
	Adopts bool
}
