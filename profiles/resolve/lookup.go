package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// Check finds what the catalog does not have, which needs no node.
func (r Resolver) Check() error {
	stack := r.Profile.Stack
	if stack.OS != "" {
		if _, err := r.release(stack.OS); err != nil {
			return err
		}
	}
	extras := lists.Where(r.Catalog.Components(), func(key string) bool { return !slices.Contains(profiles.Components, key) })
	var repositories []string
	for _, repository := range r.Catalog.Repositories {
		if !strings.Contains(repository.URL, "{version}") && !slices.Contains(repositories, repository.Name) {
			repositories = append(repositories, repository.Name)
		}
	}
	for _, name := range stack.Repositories {
		if !slices.Contains(repositories, name) {
			return r.unknown("stack.repositories", name, repositories)
		}
	}
	for _, key := range stack.Keys() {
		if !slices.Contains(r.Catalog.Components(), key) {
			return r.unknown("stack.extras", key, extras)
		}
		if asked := r.asked(key); asked.Use != profiles.None && asked.Use != profiles.Existing {
			if _, err := r.candidates(key, asked); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r Resolver) unknown(place, name string, known []string) error {
	return r.Profile.Errorf(place, "%q is not in the catalog; did you mean %s? `hpcsetup catalog` lists what is", name, profiles.Nearest(name, known))
}

func (r Resolver) release(os string) (catalog.Release, error) {
	os = strings.ToLower(os)
	system, known := r.Catalog.System(os)
	if known && profiles.CheckWord(strings.Replace(os, "@", "-", 1)) == nil {
		return catalog.Release{System: system, OS: os}, nil
	}
	var ids []string
	for _, s := range r.Catalog.Systems {
		ids = append(ids, s.ID)
	}
	if os == "" {
		return catalog.Release{}, r.Profile.Errorf("stack.os", "with no node to ask, the system must be named; one of: %s", strings.Join(ids, ", "))
	}
	return catalog.Release{}, r.Profile.Errorf("stack.os", "%q is not a supported system; these are: %s. A site's catalog can add one", os, strings.Join(ids, ", "))
}

// candidates returns the entries that a request names, in the catalog's order, with the request's own additions.
func (r Resolver) candidates(key string, asked profiles.Component) ([]catalog.Entry, error) {
	place, all := profiles.Place(key), r.Catalog.Of(key)
	ownSource := asked.URL+asked.SHA256+asked.Git != ""
	from := asked.From
	for _, option := range []struct {
		set          bool
		keys, source string
	}{{len(asked.With) > 0, "with", catalog.Conda}, {ownSource || len(asked.Configure) > 0, "url, sha256, git or configure", catalog.Source}} {
		if option.set && cmp.Or(from, option.source) != option.source {
			return nil, r.Profile.Errorf(place, "%s needs from: %s", option.keys, option.source)
		} else if option.set {
			from = option.source
		}
	}
	named := lists.Where(all, func(e catalog.Entry) bool { return asked.Use == "" || e.Answers(asked.Use) })
	entries := lists.Where(named, func(e catalog.Entry) bool { return from == "" || e.From == from })
	if len(entries) == 0 {
		entries = atVersion(all, key, asked.Use, from, ownSource)
	}
	if len(entries) == 0 {
		return nil, r.unmet(key, asked.Use, from, all, named)
	}
	// 7.5 means 7.5 where the catalog has it, and the newest 7.5.x only where it does not.
	if exact := lists.Where(entries, func(e catalog.Entry) bool { return e.Version != "" && strings.HasSuffix("@"+asked.Use, "@"+e.Version) }); len(exact) > 0 {
		entries = exact
	}
	for i, entry := range entries {
		entries[i] = entry.With(catalog.Entry{Conda: asked.With, Configure: asked.Configure, URL: asked.URL, SHA256: asked.SHA256, Git: asked.Git})
		if entry.From == catalog.Pip {
			entries[i].Pip = r.Profile.Stack.Pip
		}
	}
	return entries, nil
}

// atVersion makes an entry for a version that the catalog does not list: where the repository decides,
// or where the profile brings the source, which is then built as the newest that is no newer.
func atVersion(all []catalog.Entry, key, use, from string, ownSource bool) []catalog.Entry {
	name, version, both := strings.Cut(use, "@")
	if !both {
		name, version = key, use
	}
	models := lists.Where(all, func(e catalog.Entry) bool {
		return e.Name == name && (ownSource && e.From == catalog.Source || e.AnyVersion && (from == e.From || from == "" && name != key))
	})
	if len(models) == 0 || version == "" {
		return nil
	}
	model := models[max(0, slices.IndexFunc(models, func(e catalog.Entry) bool { return catalog.Compare(e.Version, version) <= 0 }))]
	model.Version, model.SHA256, model.Git = version, "", ""
	return []catalog.Entry{model}
}

func (r Resolver) unmet(key, use, from string, all, named []catalog.Entry) error {
	var known []string
	if len(named) == 0 {
		for _, entry := range all {
			known = append(known, Part{Entry: entry}.Choice().Use)
		}
		return r.unknown(profiles.Place(key), use, append(known, profiles.None, profiles.Existing))
	}
	for _, entry := range named {
		known = append(known, entry.From)
	}
	slices.Sort(known)
	return r.Profile.Errorf(profiles.Place(key)+".from", "%s does not come from %q; it comes from %s", use, from, strings.Join(slices.Compact(known), " or "))
}
