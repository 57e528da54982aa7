package text

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
)

// Presets lists the ready-made stacks.
func Presets() Table {
	table := Table{Headings: []string{"preset", "summary"}}
	for _, name := range profiles.Presets() {
		table.Add(name, profiles.PresetSummary(name))
	}
	return table
}

// Systems lists the operating systems.
func Systems(known *catalog.Catalog) Table {
	table := Table{Headings: []string{"os", "name", "ends", "gcc", "glibc"}}
	for _, system := range known.Systems {
		table.Add(system.ID, catalog.Release{System: system, OS: system.ID}.Label(), system.Ends, system.GCC, system.Glibc)
	}
	return table
}

// Entries lists all that there is of some components, how far each has been tried, and its rules.
func Entries(known *catalog.Catalog, components []string) Table {
	table := Table{Headings: []string{"component", "use", "from", "tried", "needs"}}
	for _, component := range components {
		for _, entry := range known.Of(component) {
			var tried []string
			for _, mark := range []catalog.Mark{catalog.Real, catalog.StandIn} {
				if systems := known.Tried[mark][entry.ID()]; systems != nil {
					tried = append(tried, string(mark)+" on "+strings.Join(systems, ", "))
				}
			}
			table.Add(component, resolve.Part{Entry: entry}.Choice().Use, entry.From, cmp.Or(strings.Join(tried, "; "), string(catalog.Rendered)), rules(entry))
		}
	}
	return table
}

func rules(entry catalog.Entry) string {
	all := []string{entry.Broken, strings.Join(entry.OS, ", "), strings.Join(entry.Arch, ", "), strings.Join(entry.Needs, ", ")}
	for _, name := range slices.Sorted(maps.Keys(entry.Requires)) {
		all = append(all, name+" "+entry.Requires[name])
	}
	for _, name := range slices.Sorted(maps.Keys(entry.Sources)) {
		if sources := entry.Sources[name]; len(sources) == 0 {
			all = append(all, "no "+name)
		} else {
			all = append(all, "any "+name+" from "+strings.Join(sources, " or "))
		}
	}
	return strings.Join(slices.DeleteFunc(all, func(rule string) bool { return rule == "" }), "; ")
}

// Offers lists the choices for some components.
func Offers(resolver resolve.Resolver, components []string) (Table, error) {
	table := Table{Headings: []string{"component", "use", "from", "tried", "fit"}}
	for _, component := range components {
		offers, err := resolver.Offers(component)
		if err != nil {
			return table, err
		}
		for _, offer := range offers {
			if offer.Choice.Use != profiles.None {
				table.Add(component, offer.Choice.Use, offer.Choice.From, string(offer.Mark), cmp.Or(Fit(offer), "fits"))
			}
		}
	}
	return table, nil
}

// Fit says why an offer cannot be had, or what speaks for it.
func Fit(offer resolve.Offer) string {
	switch {
	case offer.Clash != "":
		return "✗ " + offer.Clash
	case offer.Recommended:
		return strings.TrimSuffix("recommended; "+offer.Note, "; ")
	}
	return offer.Note
}
