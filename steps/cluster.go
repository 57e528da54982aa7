package steps

import (
	"cmp"
	"path"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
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
)

// Cluster is what all the nodes' steps are made from.
type Cluster struct {
	Profile *profiles.Profile
	Stack   resolve.Stack
	// Lock must already hold the roster, the account's uid, the users' keys and the solved CondaRequests.
	Lock *profiles.Lock
	Deep bool
}

// Shared returns the steps that are the same on every node. They grow with the cluster, so make them once.
func (c Cluster) Shared() []Step {
	return slices.Concat(c.names(), c.account(), c.trust(), c.memlock())
}

// Own returns the steps that depend on what a node is.
func (c Cluster) Own(node facts.Node, isHead bool) []Step {
	t := target{c, node, isHead}
	software := slices.Concat(t.cuda(), t.ofed(), t.mpi(), t.osu())
	return slices.Concat(t.basics(software), software, t.sshd())
}

// target is a node of a cluster.
type target struct {
	Cluster
	node   facts.Node
	isHead bool
}

// basics returns the packages that a node's software needs in order to be unpacked, loaded and compiled against.
func (t target) basics(software []Step) []Step {
	needed := func(name string) bool {
		return slices.ContainsFunc(software, func(step Step) bool { return slices.Contains(step.Needs, name) })
	}
	sets := t.Stack.System.Packages
	var basics []Step
	if needed(stepUnpacking) {
		basics = append(basics, packagesStep(stepUnpacking, "the unpacker", Packages{Names: sets["unpacking"]}))
	}
	if needed(stepModules) && t.node.Tools["lmod"] == "" && t.Profile.Paths.Modules == "" {
		basics = append(basics, packagesStep(stepModules, "the module command", Packages{Names: sets["modules"]}))
	}
	// Users compile on the head; elsewhere only nvcc needs a compiler.
	if _, ours := t.installs("mpi"); ours && t.isHead {
		basics = append(basics, packagesStep(stepCompilers, "compilers", Packages{Names: sets["compilers"]}))
	} else if needed(stepCompilers) {
		basics = append(basics, packagesStep(stepCompilers, "compilers", Packages{Names: sets["c++"]}))
	}
	return basics
}

// installs returns a component that is ours to install.
func (c Cluster) installs(key string) (resolve.Part, bool) {
	part, ok := c.Stack.Parts[key]
	return part, ok && part.Site == ""
}

// release is a component's version, with what else tells one build of it from another.
func (c Cluster) release(part resolve.Part) string {
	if mpi := c.Stack.Parts["mpi"]; part.Component == "osu" {
		return part.Version + "-" + mpi.Name + "-" + cmp.Or(mpi.Version, "mpi")
	}
	return part.Version
}

// prefix is the directory that holds a component's bin.
func (c Cluster) prefix(part resolve.Part) string {
	if part.Within != "" {
		return c.prefix(c.Stack.Parts["mpi"])
	}
	release := c.release(part)
	if len(part.Links) > 0 {
		release += "-" + part.From
	}
	return cmp.Or(part.Site, path.Join(cmp.Or(c.Profile.Paths.Prefix, "/opt/hpcsetup"), part.Name, release))
}
