package wizard

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/steps/rails"
)

// openRails proposes the ports that carry MPI. Once they are in the profile, a later run misses one that has gone from every node.
// Nodes of several models have no one answer, and are left to each validation.
func openRails(s *session) screen {
	fabric, nodes := &s.Profile.Fabric, s.found.computing
	offers := rails.Propose(nodes)
	proposed := rails.Proposed(offers)
	if fabric.Transport == profiles.TCP || len(proposed) == 0 || slices.ContainsFunc(nodes, func(n facts.Node) bool { return n.Model != nodes[0].Model }) {
		return nil
	}
	picked, rate := []profiles.Rail{}, fabric.Rate
	if rate == "" && proposed[0].Rate > 0 {
		rate = proposed[0].Rate.Text()
	}
	options := railOptions(offers, fabric.Rails, len(nodes))
	return newForm(func() { fabric.Rails, fabric.Rate = picked, strings.TrimSpace(rate) },
		huh.NewMultiSelect[profiles.Rail]().Title("Which ports carry MPI?").Description("Each is timed, and a node that lacks one fails.").
			Options(options...).Value(&picked).Filterable(false).Height(min(len(options), 10)+2).Validate(func(picked []profiles.Rail) error {
			if len(picked) == 0 {
				return errors.New("choose at least one")
			}
			return nil
		}),
		input("Their rate", "as the ports say; or 200gbit", &rate, func(text string) error {
			_, err := profiles.ParseRate(text)
			return err
		}),
	)
}

// railOptions lists the profile's own rails, chosen, and then what else the nodes have.
func railOptions(offers []rails.Offer, own []profiles.Rail, nodes int) (options []huh.Option[profiles.Rail]) {
	for _, rail := range own {
		options = append(options, huh.NewOption(fmt.Sprintf("%-18s as in the profile", rail.At), rail).Selected(true))
	}
	for _, offer := range offers {
		if slices.ContainsFunc(own, func(r profiles.Rail) bool { return r.At == offer.At }) {
			continue
		}
		label := fmt.Sprintf("%-18s %-10s on %d of %d", offer.At, offer.Layer, offer.Nodes, nodes)
		if offer.Rate > 0 {
			label += ", " + offer.Rate.String()
		}
		if offer.LeftOut != "" {
			label += ": " + offer.LeftOut
		}
		options = append(options, huh.NewOption(label, profiles.Rail{At: offer.At}).Selected(len(own) == 0 && offer.LeftOut == ""))
	}
	return options
}
