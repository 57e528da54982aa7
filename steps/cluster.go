package steps

import (
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

// Names of the steps that others need.
const (
	stepNames      = "names"
	stepAccount    = "account"
	stepHostKeys   = "host keys"
	stepUnpacking  = "unpacking"
	stepCompilers  = "compilers"
	stepBuildTools = "build tools"
	stepModules    = "modules"
	stepPinning    = "pinning"
	// stepPackages stands for a node's package transaction.
	stepPackages = "packages"
)

// Cluster is what all the nodes' steps are made from.
type Cluster struct {
	Catalog *catalog.Catalog
	Profile *profiles.Profile
	Stack   resolve.Stack
	// Lock must already hold the roster, the account's uid, the users' keys, and the files of all Requests and Unpinned.
	Lock *profiles.Lock
	// Locate says where a file is fetched from.
	Locate func(profiles.Download) string
	// Deep has prefixes hashed, and Force has busy nodes changed.
	Deep, Force bool

	opening Step
	shares  map[string]bool
}

// Shared returns the steps that are the same on every node. They grow with the cluster, so make them once.
func (c Cluster) Shared() []Step {
	return slices.Concat(scripts("pre", c.Profile.Stack.Pre, nil), c.names(), c.account(), c.trust(), c.memlock())
}

// Own returns the steps that depend on what a node is.
func (t Target) Own() []Step {
	own := slices.Concat(t.software(), t.subnetManager(), t.slurmMemlock(), t.firewall(), t.sshd(), t.reboot(), t.gpus(), t.ports())
	return append(t.drain(own), own...)
}

// UserSpace returns the steps that also make sense in a container.
func (t Target) UserSpace() []Step {
	return append(scripts("pre", t.Profile.Stack.Pre, nil), t.software()...)
}

func (t Target) software() []Step {
	software := t.headers()
	for _, part := range t.parts {
		if t.gets(part) {
			software = append(software, t.install(part)...)
		}
	}
	software = slices.Concat(software, t.nouveauOff(), t.initramfs())
	if names := t.Profile.Stack.Packages; len(names) > 0 {
		software = append(software, packagesStep("extra packages", "the profile's packages", Packages{Names: names}))
	}
	software = append(software, t.pins()...)
	software = append(t.basics(software), software...)
	return append(software, scripts("post", t.Profile.Stack.Post, stepNamesOf(software))...)
}

// basics returns the packages that a node's software needs in order to be unpacked, loaded, pinned and compiled against.
func (t Target) basics(software []Step) []Step {
	var basics []Step
	add := func(name, purpose, set string, wanted bool) {
		if names := t.Stack.Packages[set]; wanted && len(names) > 0 {
			basics = append(basics, packagesStep(name, purpose, Packages{Names: names}))
		}
	}
	needed := func(name string) bool {
		return slices.ContainsFunc(software, func(step Step) bool { return slices.Contains(step.Needs, name) })
	}
	add(stepUnpacking, "the unpacker", "unpacking", needed(stepUnpacking))
	add(stepModules, "the module command", "modules", needed(stepModules) && t.node.Tools["lmod"] == "" && t.Profile.Paths.Modules == "")
	add(stepPinning, "the means to pin packages", "pins", needed(stepPinning))
	// Users compile on the head; elsewhere only nvcc needs a compiler.
	compiles := t.IsHead && t.installs("mpi")
	add(stepCompilers, "compilers", "compilers", compiles)
	add(stepCompilers, "compilers", "c++", !compiles && t.installs("cuda") && !t.part("cuda").RuntimeOnly)
	return basics
}

func stepNamesOf(steps []Step) []string {
	return lists.Collect(steps, func(step Step) string { return step.Name })
}

// OwnPlatform is the node's.
func (t Target) OwnPlatform() string { return t.Platform(t.node) }

// Platform is the kind of node that can share binaries with this one.
func (c Cluster) Platform(node facts.Node) string { return c.Stack.ID + "/" + node.Arch }
