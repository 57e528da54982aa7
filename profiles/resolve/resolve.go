// Package resolve turns a profile, the catalog and the nodes' facts into exact versions, or says what clashes.
package resolve

import (
	"cmp"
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

// Stack is exactly what the nodes get.
type Stack struct {
	// OS is what the nodes are held to, which may be narrower than System.
	OS     string
	System catalog.System
	// Parts holds the components by key; one that is left off is absent.
	Parts map[string]Part
}

// Part is one resolved component.
type Part struct {
	catalog.Entry
	// Site is set for a component that the site installed: the directory that holds its bin.
	Site string
}

// Resolve settles the operating system, then each component in turn.
func (r Resolver) Resolve() (Stack, error) { return r.resolve(profiles.Components) }

func (r Resolver) resolve(keys []string) (Stack, error) {
	stack := Stack{OS: strings.ToLower(cmp.Or(r.Profile.Stack.OS, r.Lock.OS, r.DetectedOS())), Parts: map[string]Part{}}
	var err error
	if stack.System, err = r.system(stack.OS); err != nil {
		return stack, err
	}
	for _, key := range keys {
		asked := *r.Profile.Stack.Component(key)
		// What was resolved once stays, until its request is edited or what it depends on no longer suits it.
		if pinned, ok := r.Lock.Stack[key]; ok && pinned.Asked == request(asked) {
			locked := asked
			locked.Use, locked.From = pinned.Use, pinned.From
			if r.add(&stack, key, locked) == nil && (pinned.Use != profiles.None || !r.newlyWanted(stack, key, asked)) {
				continue
			}
		}
		if err := r.add(&stack, key, asked); err != nil {
			return stack, err
		}
	}
	return stack, nil
}

// newlyWanted is true of benchmarks that were left off only because there was no MPI to run them.
func (r Resolver) newlyWanted(stack Stack, key string, asked profiles.Component) bool {
	return key == "osu" && asked.Use == "" && r.wanted(stack, key)
}

func (r Resolver) add(stack *Stack, key string, asked profiles.Component) error {
	use := strings.ToLower(asked.Use)
	existing, found := r.existing(key)
	switch {
	case use == profiles.None:
		return nil
	case found && (use == "" || use == profiles.Existing):
		stack.Parts[key] = existing
		return nil
	case use == profiles.Existing:
		return r.Profile.Errorf("stack."+key, "it says existing, but %s is not on the first node's PATH; choose a version, or none", siteTools[key])
	case use == "" && !r.wanted(*stack, key):
		return nil
	}
	candidates, err := r.candidates(key, asked)
	if err != nil {
		return err
	}
	for _, entry := range candidates {
		if r.clash(*stack, entry) == "" {
			entry.Conda = slices.Concat(entry.Conda, asked.With)
			entry.URL, entry.SHA256 = cmp.Or(asked.URL, entry.URL), cmp.Or(asked.SHA256, entry.SHA256)
			stack.Parts[key] = Part{Entry: entry}
			return nil
		}
	}
	remedy := "set it to none"
	if nearest := r.nearestFit(*stack, key, candidates[0]); nearest != "" {
		remedy = "the nearest that fits is " + nearest
	}
	return r.Profile.Errorf("stack."+key, "%s %s; %s", candidates[0].Label(), r.clash(*stack, candidates[0]), remedy)
}

// wanted reports whether the hardware, or the rest of the stack, calls for a component that the profile leaves out.
func (r Resolver) wanted(stack Stack, key string) bool {
	switch key {
	case "cuda":
		return slices.ContainsFunc(r.Nodes, func(n facts.Node) bool { return n.GPUs > 0 })
	case "ofed":
		return slices.ContainsFunc(r.Nodes, func(n facts.Node) bool { return n.Adapters > 0 || len(n.Ports) > 0 })
	case "osu":
		_, hasMPI := stack.Parts["mpi"]
		return hasMPI
	}
	return true
}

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
	for _, key := range profiles.Components {
		choice := stack.Choice(key)
		r.Lock.Stack[key] = profiles.Pinned{Asked: request(*r.Profile.Stack.Component(key)), Use: choice.Use, From: choice.From}
	}
}

// Choice is the request that names exactly what a component resolved to.
func (s Stack) Choice(key string) profiles.Component {
	part, ok := s.Parts[key]
	switch {
	case !ok:
		return profiles.Component{Use: profiles.None}
	case part.Site != "":
		return profiles.Component{Use: profiles.Existing}
	}
	return profiles.Component{Use: part.Use(), From: part.From}
}

// Labels names the system and each component that is present.
func (s Stack) Labels() []string {
	labels := []string{s.System.Title}
	for _, key := range profiles.Components {
		if part, ok := s.Parts[key]; ok {
			labels = append(labels, part.Label())
		}
	}
	return labels
}

func request(c profiles.Component) string { return strings.TrimSpace(c.Use + " " + c.From) }
