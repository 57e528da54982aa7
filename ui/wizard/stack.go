package wizard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"charm.land/huh/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// openOS shows what the probe found. hpcsetup does not image machines, so the choice is which nodes to hold to what they run.
func openOS(s *session) screen {
	resolver, err := s.run.Resolver()
	if err != nil {
		return failure(s, err)
	}
	names, nodes := s.run.Answered()
	running := func(id string) int {
		return len(slices.DeleteFunc(slices.Clone(nodes), func(n facts.Node) bool { return !catalog.Covers(id, n.OS) }))
	}
	systems := slices.Clone(resolver.Catalog.Systems)
	slices.SortStableFunc(systems, func(a, b catalog.System) int { return running(b.ID) - running(a.ID) })
	var options []huh.Option[string]
	for _, system := range systems {
		note := "no node runs it"
		if count := running(system.ID); count > 0 {
			note = fmt.Sprintf("on %d of %s", count, text.Count(len(nodes), "node"))
		}
		options = append(options, huh.NewOption(fmt.Sprintf("%-21s %s", catalog.Release{System: system, OS: system.ID}.Label(), note), system.ID))
	}
	asked, _ := resolver.Catalog.System(s.Profile.Stack.OS)
	choice := cmp.Or(asked.ID, resolver.DetectedOS())
	f := newForm(func() {
		if choice != asked.ID {
			s.Profile.Stack.OS = choice
		}
	}, huh.NewSelect[string]().Title("Which operating system?").Description("It decides which versions are offered. A node that runs another is left alone.").
		Options(options...).Value(&choice).Validate(func(id string) error {
		if running(id) == 0 {
			return errors.New("no node runs it, and hpcsetup does not reinstall machines")
		}
		return nil
	}))
	summary := s.run.Summary()
	maps.DeleteFunc(summary.Nodes, func(_ string, r event.Result) bool { return r.Status != event.Unreachable })
	summary.Order = slices.DeleteFunc(summary.Order, func(name string) bool { return summary.Nodes[name].Status == "" })
	f.intro = func(width int) []string {
		return append(text.Problems(summary, width), text.Machines(names, nodes, width)...)
	}
	return f
}

// openComponent lists a component's offers. One that does not fit stays in view, with its reason.
func openComponent(key, title string) func(*session) screen {
	return func(s *session) screen {
		offers, current, err := s.offers(key)
		if err != nil {
			return failure(s, err)
		}
		choice := max(current, 0)
		return newForm(func() { s.choose(key, offers, choice, current) }, offerList(s.width, title, offers, &choice))
	}
}

// openOSU asks only where the benchmarks have to be built.
func openOSU(s *session) screen {
	offers, current, err := s.offers("osu")
	if err != nil {
		return failure(s, err)
	}
	offers = slices.DeleteFunc(offers, func(o resolve.Offer) bool { return o.Clash != "" })
	if offers[max(current, 0)].Choice.From != catalog.Source && (current <= 0 || len(offers) == 1) {
		if current < 0 {
			s.Profile.Stack.OSU = profiles.Component{}
		}
		return nil
	}
	choice := max(current, 0)
	return newForm(func() {
		s.choose("osu", offers, choice, current)
		if location := strings.TrimSpace(s.answers.osuCopy); offers[choice].Choice.From == catalog.Source {
			osu := &s.Profile.Stack.OSU
			osu.Use, osu.URL = cmp.Or(osu.Use, offers[choice].Choice.Use), profiles.LocalPath(".", location)
		}
	},
		offerList(s.width, "Which OSU benchmarks?", offers, &choice).Height(len(offers)+2),
		input("Their tarball", "download it; or the path or URL of a copy", &s.answers.osuCopy, profiles.Optional(func(location string) error {
			if strings.Contains(location, "://") {
				return nil
			}
			return checkLocalFile(location)
		})),
	).saying("osu_bw gives the verdict. It is built once, with the MPI that you chose.")
}

// offers also returns the index of the one that the profile now comes to, or -1 if it comes to none.
func (s *session) offers(key string) (offers []resolve.Offer, current int, err error) {
	resolver, err := s.run.Resolver()
	if err == nil {
		offers, err = resolver.Offers(key)
	}
	return offers, slices.IndexFunc(offers, func(o resolve.Offer) bool { return o.Current }), err
}

// choose keeps the profile's own words, and its other keys, where they already say the same.
func (s *session) choose(key string, offers []resolve.Offer, choice, current int) {
	if component := s.Profile.Stack.Component(key); choice != current || component.Use == "" {
		*component = offers[choice].Choice
	}
}

func offerList(width int, title string, offers []resolve.Offer, choice *int) *huh.Select[int] {
	longest := len(slices.MaxFunc(offers, func(a, b resolve.Offer) int { return len(a.Label) - len(b.Label) }).Label)
	options := make([]huh.Option[int], len(offers))
	for i, offer := range offers {
		line := fmt.Sprintf("%-*s  %-11s  %-8s  %s", longest, offer.Label, offer.Choice.From, offer.Mark, text.Fit(offer))
		options[i] = huh.NewOption(ansi.Truncate(line, width-6, "…"), i)
	}
	return huh.NewSelect[int]().Title(title).Description("Tried for real, against a stand-in, or only rendered as shell.").Options(options...).Value(choice).Validate(func(i int) error {
		if offers[i].Clash != "" {
			return fmt.Errorf("%s %s", offers[i].Label, offers[i].Clash)
		}
		return nil
	})
}

func failure(s *session, err error) screen {
	return newWork(s, func(context.Context) error { return err })
}
