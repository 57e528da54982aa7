package resolve

import (
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// Stack is exactly what the nodes get.
type Stack struct {
	catalog.Release
	// Parts holds the components, each after those that it uses.
	Parts []Part
	// Hardware says, by component, whether any host has the hardware for its kernel modules.
	Hardware map[string]bool
}

// Part is one resolved component.
type Part struct {
	catalog.Entry
	// Site is true of a component that the site installed, in its Prefix.
	Site bool
	// Program is the one by which such a component was found.
	Program string
}

func (p Part) present() bool { return p.Component != "" }

// Choice is the request that names exactly this part.
func (p Part) Choice() profiles.Component {
	switch {
	case !p.present():
		return profiles.Component{Use: profiles.None}
	case p.Site:
		return profiles.Component{Use: profiles.Existing}
	case !slices.Contains(profiles.Components, p.Component) && p.Version != "":
		return profiles.Component{Use: p.Name + "@" + p.Version, From: p.From}
	}
	return profiles.Component{Use: p.Use(), From: p.From}
}

// Part returns a component, if the stack has it.
func (s Stack) Part(key string) (Part, bool) {
	for i := range s.Parts {
		if s.Parts[i].Component == key {
			return s.Parts[i], true
		}
	}
	return Part{}, false
}

// Has reports whether the stack has a component.
func (s Stack) Has(key string) bool {
	_, has := s.Part(key)
	return has
}

// Choice is the request that names exactly what a component resolved to.
func (s Stack) Choice(key string) profiles.Component {
	part, _ := s.Part(key)
	return part.Choice()
}

// Labels names the system and each component.
func (s Stack) Labels() []string {
	labels := []string{s.Label()}
	for _, part := range s.Parts {
		labels = append(labels, part.Label())
	}
	return labels
}

func (s Stack) with(part Part) Stack {
	if part.present() {
		s.Parts = append(slices.Clip(s.Parts), part)
	}
	return s
}
