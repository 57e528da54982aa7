package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// Offer is a choice for a component. Clash says why it cannot be had, if so.
type Offer struct {
	Label, Note string
	Choice      profiles.Component
	Mark        catalog.Mark
	// Megabytes is about what it downloads, where that is known.
	Megabytes int
	Clash     string
	// Current marks the one that the profile comes to as it stands.
	Recommended, Current bool
}

// Offers lists the choices for a component, given those that come before it: the recommended one, then the rest that fit.
func (r Resolver) Offers(key string) ([]Offer, error) {
	s, err := r.newSearch()
	if err != nil {
		return nil, err
	}
	keys := s.keys[:slices.Index(s.keys, key)+1]
	outcome := func(s *search) string {
		stack, refusal := s.run(keys)
		if refusal != nil {
			return ""
		}
		return request(stack.Choice(key))
	}
	current := outcome(s)
	// What is asked now must not narrow the choice, as "no CUDA" would by taking the driver away.
	if slices.Contains(profiles.Components, key) && r.asked(key).Use == profiles.None {
		open := *r.Profile
		*open.Stack.Component(key), r.Profile = profiles.Component{}, &open
		if s, err = r.newSearch(); err != nil {
			return nil, err
		}
	}
	unasked, _ := s.meeting(key, profiles.Component{})
	best := cmp.Or(outcome(s.trying(key, unasked...)), profiles.None)
	anyway, _ := s.trying(key, Part{}).run(keys)
	var offers []Offer
	for _, option := range s.everything(key) {
		offer := Offer{Label: cmp.Or(option.Label(), "None"), Note: option.Note, Choice: option.Choice()}
		offer.Recommended, offer.Current = request(offer.Choice) == best, request(offer.Choice) == current
		if option.present() && !option.Site {
			offer.Mark, offer.Megabytes = r.Catalog.Mark(option.Entry, s.release.ID), r.Catalog.Sizes[option.ID()]
		}
		if stack, refusal := s.trying(key, option).run(keys); refusal != nil {
			offer.Clash = refusal.words
		} else if brought := s.brought(stack, anyway, key); brought != "" {
			offer.Note = strings.TrimSuffix("with "+brought+"; "+offer.Note, "; ")
		}
		offers = append(offers, offer)
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return a.rank() - b.rank() })
	return offers, nil
}

// everything returns all that there is of a component for this system.
func (s *search) everything(key string) []Part {
	var options []Part
	if existing, found := s.existing(key); found {
		options = append(options, existing)
	}
	for _, entry := range s.Catalog.Of(key) {
		if s.release.Matches(entry.OS...) {
			options = append(options, Part{Entry: entry})
		}
	}
	return append(options, Part{})
}

// brought names the parts that are in a stack only because one component needs them.
func (s *search) brought(stack, anyway Stack, key string) string {
	var labels []string
	for _, part := range stack.Parts {
		if part.Component != key && !anyway.Has(part.Component) && !s.options[part.Component][0].present() {
			labels = append(labels, part.Label())
		}
	}
	return strings.Join(labels, ", ")
}

func (o Offer) rank() int {
	switch {
	case o.Recommended:
		return 0
	case o.Clash == "":
		return 1
	}
	return 2
}

// remedy names the nearest set that works: another version of either side of a clash, or else of several components.
func (s *search) remedy(refusal *clash) string {
	sides := []string{refusal.key}
	if s.options[refusal.with] != nil {
		sides = append(sides, refusal.with)
	}
	var ways []string
	for _, key := range sides {
		if stack, refusal := s.trying(key, s.nearest(key)...).run(s.keys); refusal == nil {
			ways = append(ways, s.changes(stack, key))
		}
	}
	if ways == nil {
		loose := s
		for _, key := range s.keys {
			loose = loose.trying(key, slices.Concat(s.options[key], s.nearest(key))...)
		}
		stack, _ := loose.run(s.keys) // leaving everything off always works
		ways = []string{s.changes(stack, refusal.key)}
	}
	return "the nearest that works is " + strings.Join(slices.Compact(ways), ", or else ")
}

// changes says what must be written to come to a stack: its own key, and any other whose options it leaves.
func (s *search) changes(stack Stack, own string) string {
	var words []string
	for _, key := range s.keys {
		choice := stack.Choice(key)
		if key == own || !slices.ContainsFunc(s.options[key], func(p Part) bool { return request(p.Choice()) == request(choice) }) {
			words = append(words, key+": "+strings.TrimSuffix(choice.Use+" from "+choice.From, " from "))
		}
	}
	return strings.Join(words, " with ")
}

// nearest orders all there is of a component by how far it is from what was asked: product, then version, then source.
func (s *search) nearest(key string) []Part {
	origin, options := s.options[key][0], s.everything(key)
	versions := []string{origin.Version}
	for _, option := range options {
		versions = append(versions, option.Version)
	}
	slices.SortFunc(versions, catalog.Compare)
	versions = slices.Compact(versions)
	distance := func(p Part) (d int) {
		if p.present() != origin.present() {
			return 4 * len(versions)
		}
		steps := slices.Index(versions, p.Version) - slices.Index(versions, origin.Version)
		if d = 2 * max(steps, -steps); p.Name != origin.Name {
			d = 3 * len(versions)
		}
		if p.From != origin.From {
			d++
		}
		return d
	}
	slices.SortStableFunc(options, func(a, b Part) int { return distance(a) - distance(b) })
	return options
}
