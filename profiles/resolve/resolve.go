// Package resolve turns a profile, the catalog and the nodes' facts into exact versions, or says what clashes.
package resolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// Resolver holds what a stack is resolved against.
type Resolver struct {
	Catalog *catalog.Catalog
	Profile *profiles.Profile
	Lock    *profiles.Lock
	// Nodes are those that answered, the head first.
	Nodes []facts.Node
	// Conda is whether this workstation can solve requests to conda-forge.
	Conda bool
}

// Resolve settles the operating system, then each component in turn.
func (r Resolver) Resolve() (Stack, error) {
	s, err := r.newSearch()
	if err != nil {
		return Stack{}, err
	}
	stack, refusal := s.run(s.keys)
	if refusal != nil {
		return stack, r.Profile.Errorf(profiles.Place(refusal.key), "%s; %s", refusal, s.remedy(refusal))
	}
	return stack, nil
}

// search tries each component's options in turn, and goes back only to a component that a clash names.
type search struct {
	Resolver
	release  catalog.Release
	hardware hardware
	keys     []string
	// options holds what may be had for each key, the best first. An empty Part leaves the component off.
	options map[string][]Part
}

func (r Resolver) newSearch() (*search, error) {
	release, err := r.release(r.wantedOS())
	if err != nil {
		return nil, err
	}
	s := &search{Resolver: r, release: release, hardware: r.survey(release), keys: r.Catalog.Components(), options: map[string][]Part{}}
	if err := r.Check(); err != nil {
		return nil, err
	}
	for _, key := range s.keys {
		if s.options[key], err = s.optionsFor(key); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// trying returns the search with one key's options replaced.
func (s *search) trying(key string, options ...Part) *search {
	other := *s
	other.options = maps.Clone(s.options)
	other.options[key] = options
	return &other
}

func (s *search) run(keys []string) (Stack, *clash) {
	stack, refusal, _ := s.extend(Stack{Release: s.release, Hardware: s.hardware.needs}, keys)
	return stack, refusal
}

// extend adds the keys to a stack. If it cannot, it returns the clash of the best options, and every key that had a part in the failure.
func (s *search) extend(stack Stack, keys []string) (done Stack, refusal *clash, blamed []string) {
	if len(keys) == 0 {
		return stack, nil, nil
	}
	key := keys[0]
	for _, option := range s.options[key] {
		option.Entry = s.settle(stack, option.Entry)
		found := s.clash(stack, key, option)
		var culprits []string
		if found != nil {
			culprits = []string{found.with}
		} else if done, found, culprits = s.extend(stack.with(option), keys[1:]); found == nil {
			return done, nil, nil
		} else if !slices.Contains(culprits, key) {
			return stack, found, culprits
		}
		// A clash with a component that is missing, or not for this system, says less than one with what was tried in its place.
		if refusal == nil || refusal.weight() < found.weight() {
			refusal = found
		}
		blamed = append(blamed, culprits...)
	}
	slices.Sort(blamed)
	return stack, refusal, slices.Compact(blamed)
}

func (r Resolver) wantedOS() string { return cmp.Or(r.Profile.Stack.OS, r.Lock.OS, r.DetectedOS()) }

// DetectedOS is the system that most nodes run; the head's wins a tie.
func (r Resolver) DetectedOS() string {
	count := map[string]int{}
	for _, node := range r.Nodes {
		count[node.OS]++
	}
	var most string
	for _, node := range r.Nodes {
		if count[node.OS] > count[most] {
			most = node.OS
		}
	}
	if system, known := r.Catalog.System(most); known {
		return system.ID
	}
	return most
}

// Pin records a resolved stack in the lock.
func (r Resolver) Pin(stack Stack) {
	r.Lock.OS = stack.OS
	clear(r.Lock.Stack)
	for _, key := range r.Catalog.Components() {
		if choice := stack.Choice(key); choice.Use != profiles.None || slices.Contains(profiles.Components, key) {
			r.Lock.Stack[key] = profiles.Pinned{Asked: request(r.asked(key)), Use: choice.Use, From: choice.From}
		}
	}
}

// asked is what the profile says of a component.
func (r Resolver) asked(key string) (asked profiles.Component) {
	if c := r.Profile.Stack.Component(key); c != nil {
		asked = *c
	} else if key == "python" && len(r.Profile.Stack.Pip) > 0 {
		asked.Use = key
	}
	asked.Use, asked.From = strings.ToLower(asked.Use), strings.ToLower(asked.From)
	return asked
}

func request(c profiles.Component) string { return strings.TrimSpace(c.Use + " " + c.From) }
