package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
)

// Check finds what the catalog does not have, which needs no node.
func (r Resolver) Check() error {
	if os := r.Profile.Stack.OS; os != "" {
		if _, err := r.system(os); err != nil {
			return err
		}
	}
	for _, key := range profiles.Components {
		asked := *r.Profile.Stack.Component(key)
		if use := strings.ToLower(asked.Use); use != profiles.None && use != profiles.Existing {
			if _, err := r.candidates(key, asked); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Resolver) system(id string) (catalog.System, error) {
	system, known := r.Catalog.System(id)
	if !known {
		var ids []string
		for _, s := range r.Catalog.Systems {
			ids = append(ids, s.ID)
		}
		return system, r.Profile.Errorf("stack.os", "%q is not a supported system; these are: %s", id, strings.Join(ids, ", "))
	}
	return system, nil
}

// candidates returns the entries that a request names, the best first.
func (r Resolver) candidates(key string, asked profiles.Component) ([]catalog.Entry, error) {
	var named []catalog.Entry
	var uses, sources []string
	for _, entry := range r.Catalog.Of(key) {
		if !slices.Contains(uses, entry.Use()) {
			uses = append(uses, entry.Use())
		}
		if asked.Use == "" || entry.Answers(asked.Use) {
			named, sources = append(named, entry), append(sources, entry.From)
		}
	}
	if len(named) == 0 {
		uses = append(uses, profiles.None, profiles.Existing)
		return nil, r.Profile.Errorf("stack."+key, "%q is not in the catalog; did you mean %s? (known: %s)",
			asked.Use, profiles.Nearest(asked.Use, uses), strings.Join(uses, ", "))
	}
	from := strings.ToLower(asked.From)
	switch {
	case len(asked.With) > 0 && cmp.Or(from, catalog.Conda) != catalog.Conda:
		return nil, r.Profile.Errorf("stack."+key+".with", "it adds conda-forge packages, so it needs from: conda-forge")
	case len(asked.With) > 0:
		from = catalog.Conda
	}
	switch {
	case asked.URL+asked.SHA256 != "" && cmp.Or(from, catalog.Source) != catalog.Source:
		return nil, r.Profile.Errorf("stack."+key, "url and sha256 replace a source tarball, so they need from: source")
	case asked.URL+asked.SHA256 != "":
		from = catalog.Source
	}
	named = slices.DeleteFunc(named, func(e catalog.Entry) bool { return from != "" && e.From != from })
	if len(named) == 0 {
		slices.Sort(sources)
		return nil, r.Profile.Errorf("stack."+key+".from", "%s does not come from %q; it comes from %s",
			asked.Use, from, strings.Join(slices.Compact(sources), " or "))
	}
	// 7.5 means 7.5 where the catalog has it, and the newest 7.5.x only where it does not.
	exact := slices.DeleteFunc(slices.Clone(named), func(e catalog.Entry) bool {
		return e.Version == "" || !strings.HasSuffix("@"+asked.Use, "@"+e.Version)
	})
	if len(exact) > 0 {
		return exact, nil
	}
	return named, nil
}
