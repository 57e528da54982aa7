// Package catalog says what exists: versions, sources, checksums and compatibility rules, as embedded data.
// docs/catalog.md describes every key.
package catalog

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// Catalog lists what there is, each kind with the preferred ones first.
type Catalog struct {
	Version      int          `yaml:"version"`
	Systems      []System     `yaml:"systems"`
	Repositories []Repository `yaml:"repositories"`
	Entries      []Entry      `yaml:"entries"`
	// Mirrors replace the start of a URL.
	Mirrors map[string]string `yaml:"mirrors"`
	// Architectures holds each one's placeholders, by the name that uname gives it.
	Architectures map[string]map[string]string `yaml:"architectures"`
	GPUs          []Device                     `yaml:"gpus"`
	Adapters      []Device                     `yaml:"adapters"`
	// Tried holds the systems on which an entry has been installed, by its Mark and then its ID.
	Tried map[Mark]map[string][]string `yaml:"tried"`
	// Sizes holds, by ID, about how many megabytes an entry downloads.
	Sizes map[string]int `yaml:"sizes"`

	// components are in an order in which each follows those that it uses.
	components []string
}

// System returns the system that covers a NAME@VERSION.
func (c *Catalog) System(id string) (System, bool) {
	return lists.First(c.Systems, func(s System) bool { return Covers(s.ID, strings.ToLower(id)) })
}

// Components returns the names of all components, each after those that it uses.
func (c *Catalog) Components() []string { return c.components }

// Of returns a component's entries.
func (c *Catalog) Of(component string) (entries []Entry) {
	for i := range c.Entries {
		if c.Entries[i].Component == component {
			entries = append(entries, c.Entries[i])
		}
	}
	return entries
}

// Mirrored returns where a URL is fetched from. The longest match wins.
func (c *Catalog) Mirrored(url string) string {
	best := ""
	for start := range c.Mirrors {
		if strings.HasPrefix(url, start) && len(start) > len(best) {
			best = start
		}
	}
	return c.Mirrors[best] + url[len(best):]
}

// Mark says how far an entry has been tried.
type Mark string

// The marks, the strongest first.
const (
	Real     Mark = "real"
	StandIn  Mark = "stand-in"
	Rendered Mark = "rendered"
)

// Mark returns how far an entry has been tried on a system.
func (c *Catalog) Mark(entry Entry, system string) Mark {
	for _, mark := range []Mark{Real, StandIn} {
		if slices.Contains(c.Tried[mark][entry.ID()], system) {
			return mark
		}
	}
	return Rendered
}
