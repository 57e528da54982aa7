package wizard

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// openOS shows what the probe found. hpcsetup does not image machines, so the choice is which nodes to hold to what they run.
func openOS(s *session) screen {
	resolver, err := s.found.resolver()
	if err != nil {
		return failure(s, err)
	}
	names, nodes := s.found.names, s.found.nodes
	running := func(id string) int {
		return len(lists.Where(nodes, func(n facts.Node) bool { return catalog.Covers(id, n.OS) }))
	}
	systems := slices.Clone(resolver.Catalog.Systems)
	slices.SortStableFunc(systems, func(a, b catalog.System) int { return running(b.ID) - running(a.ID) })
	var options []huh.Option[string]
	for _, system := range systems {
		note := "no node runs it"
		if count := running(system.ID); s.offline {
			note = ""
		} else if count > 0 {
			note = fmt.Sprintf("on %d of %s", count, text.Count(len(nodes), "node"))
		}
		options = append(options, huh.NewOption(fmt.Sprintf("%-24s %s", catalog.Release{System: system, OS: system.ID}.Label(), note), system.ID))
	}
	asked, _ := resolver.Catalog.System(s.Profile.Stack.OS)
	choice := cmp.Or(asked.ID, resolver.DetectedOS())
	f := newForm(func() {
		if choice != asked.ID {
			s.Profile.Stack.OS = choice
		}
	}, huh.NewSelect[string]().Title("Which operating system?").Description("It decides what is offered. A node that runs another is left alone.").
		Options(options...).Value(&choice).Validate(func(id string) error {
		if running(id) == 0 && !s.offline {
			return errors.New("no node runs it, and hpcsetup does not reinstall machines")
		}
		return nil
	}))
	summary := event.Summary{Nodes: maps.Clone(s.found.summary.Nodes), Order: slices.Clone(s.found.summary.Order)}
	maps.DeleteFunc(summary.Nodes, func(_ string, r event.Result) bool { return r.Status != event.Unreachable })
	summary.Order = slices.DeleteFunc(summary.Order, func(name string) bool { return summary.Nodes[name].Status == "" })
	f.intro = func(width int) []string {
		return append(text.Problems(summary, width), text.Machines(names, nodes, width)...)
	}
	return f
}
