package resolve

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// trait is something that a rule can limit: its version, and how a refusal speaks of it.
type trait struct{ version, words string }

// hardware is what the nodes are, with those that are alike counted once.
type hardware struct {
	// traits holds those of gpu, adapter, driver and os.
	traits                        map[string][]trait
	arches, pmi                   []string
	hasGPUs, hasAdapters, hasRDMA bool
}

// survey passes over nodes that run another system, which are left alone.
func (r Resolver) survey(release catalog.Release) hardware {
	h := hardware{traits: map[string][]trait{}}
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
	if h.traits["os"] == nil {
		add("os", release.Version(), "the system is at "+release.Version())
	}
	return h
}
