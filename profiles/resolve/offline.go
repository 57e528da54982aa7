package resolve

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
)

// Offline returns a resolver for a profile with no cluster in reach. Its one node is imagined, and has only an architecture.
func Offline(known *catalog.Catalog, profile *profiles.Profile, arch string) (Resolver, error) {
	lock, err := profile.LoadLock()
	if err != nil {
		return Resolver{}, err
	}
	r := Resolver{Catalog: known, Profile: profile, Lock: lock, Conda: true}
	release, err := r.release(r.wantedOS())
	if err != nil {
		return r, err
	}
	if known.Architectures[arch] == nil {
		return r, &profiles.Error{Message: "--arch: use x86_64 or aarch64"}
	}
	name, _, _ := strings.Cut(release.OS, "@")
	r.Nodes = []facts.Node{{Hostname: "the node", OS: name + "@" + release.Version(), Arch: arch}}
	return r, nil
}

// Asking returns a profile for some entries and only what they need.
func Asking(os string, entries ...catalog.Entry) *profiles.Profile {
	p := &profiles.Profile{Version: profiles.Version, Stack: profiles.Stack{OS: os}}
	for _, entry := range entries {
		if choice := (Part{Entry: entry}).Choice(); slices.Contains(profiles.Components, entry.Component) {
			*p.Stack.Component(entry.Component) = choice
		} else {
			p.Stack.Extras = append(p.Stack.Extras, choice)
		}
	}
	return p
}
