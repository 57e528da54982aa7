package resolve

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// trait is something that a rule can limit: its version, and how a refusal speaks of it.
type trait struct{ version, words string }

// hardware is what the nodes are, with those that are alike counted once.
type hardware struct {
	// traits holds those of os, kernel, gpu, switches, driver and adapter.
	traits                        map[string][]trait
	arches, pmi                   []string
	hasGPUs, hasAdapters, hasRDMA bool
	// needs says, by component, whether a host has the hardware for its modules.
	needs map[string]bool
	// wantsSigned is true where there is a desktop, or Secure Boot.
	wantsSigned bool
	// driver is the oldest that is loaded, if every node with a GPU has one.
	driver string
}

// stockKernel is one of Red Hat's own, for which vendors build modules.
var stockKernel = regexp.MustCompile(`\.el\d+(_\d+)?(\.\d+)*\.(x86_64|aarch64)$`)

// survey passes over nodes that run another system, which are left alone.
func (r Resolver) survey(release catalog.Release) hardware {
	h, drivers := hardware{traits: map[string][]trait{}, needs: map[string]bool{}}, []string{}
	add := func(name, version, words string) {
		if version != "" && !slices.ContainsFunc(h.traits[name], func(t trait) bool { return t.version == version }) {
			h.traits[name] = append(h.traits[name], trait{version, words})
		}
	}
	for _, node := range r.Nodes {
		if !catalog.Covers(release.OS, node.OS) {
			continue
		}
		h.hasGPUs, h.hasAdapters = h.hasGPUs || len(node.GPUs) > 0, h.hasAdapters || len(node.Adapters) > 0
		h.hasRDMA = h.hasRDMA || h.hasAdapters || len(node.Ports) > 0
		for _, gpu := range node.GPUs {
			kind, _ := catalog.Identify(r.Catalog.GPUs, gpu.ID)
			add("gpu", kind.Level, node.Hostname+" has "+kind.Title+" GPUs ("+kind.Level+")")
		}
		for _, adapter := range node.Adapters {
			kind, _ := catalog.Identify(r.Catalog.Adapters, adapter.ID)
			add("adapter", kind.Level, node.Hostname+" has a "+kind.Title)
		}
		if kernel := node.Kernel; kernel.Running != "" {
			h.needs["driver"], h.needs["kmods"] = h.needs["driver"] || len(node.GPUs) > 0, h.needs["kmods"] || len(node.Adapters) > 0
			h.wantsSigned = h.wantsSigned || len(node.GPUs) > 0 && (node.Desktop || kernel.SecureBoot)
			kind := "other"
			if stockKernel.MatchString(kernel.Running) && stockKernel.MatchString(kernel.Next) {
				kind = "stock"
			}
			add("kernel", kind, node.Hostname+" runs "+kernel.Running)
		}
		if len(node.GPUs) > 0 {
			drivers = append(drivers, node.Driver)
		}
		add("switches", strconv.Itoa(node.Switches), node.Hostname+" has NVSwitches, which need Fabric Manager")
		add("driver", node.Driver, node.Hostname+" runs driver "+node.Driver)
		_, version, _ := strings.Cut(node.OS, "@")
		add("os", version, node.Hostname+" runs "+version)
		if _, known := r.Catalog.Architectures[node.Arch]; known && !slices.Contains(h.arches, node.Arch) {
			h.arches = append(h.arches, node.Arch)
		}
		if h.pmi == nil && profiles.On(r.Profile.Manage.Slurm) {
			h.pmi = node.PMI
		}
	}
	if len(drivers) > 0 {
		h.driver = slices.MinFunc(drivers, catalog.Compare)
	}
	if h.traits["os"] == nil {
		add("os", release.Version(), "the system is at "+release.Version())
	}
	return h
}
