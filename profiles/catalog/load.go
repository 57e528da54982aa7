package catalog

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// The files' names put each component after those that it uses.
//
//go:embed data/*.yaml
var data embed.FS

// Load reads the embedded catalog, then the operator's own additions, then the site's files. An empty name is passed over.
func Load(siteFiles ...string) (*Catalog, error) {
	c := &Catalog{}
	embedded, _ := data.ReadDir("data")
	for _, file := range embedded {
		text, _ := data.ReadFile("data/" + file.Name())
		var part Catalog
		if err := profiles.Decode(file.Name(), text, &part); err != nil {
			return nil, err
		}
		if err := c.add(part, false); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name(), err)
		}
	}
	own := filepath.Join(xdg.ConfigHome, "hpcsetup", "catalog.yaml")
	if _, err := os.Stat(own); err == nil {
		siteFiles = append([]string{own}, siteFiles...)
	}
	for _, file := range slices.DeleteFunc(siteFiles, func(file string) bool { return file == "" }) {
		var site Catalog
		if err := profiles.DecodeFile(file, &site); err != nil {
			return nil, err
		}
		site.localise(filepath.Dir(file))
		if err := c.add(site, true); err != nil {
			return nil, &profiles.Error{File: file, Message: err.Error()}
		}
	}
	return c, nil
}

// localise reads a site's paths from the folder of its file.
func (c *Catalog) localise(folder string) {
	for i := range c.Entries {
		c.Entries[i].URL = profiles.LocalPath(folder, c.Entries[i].URL)
	}
}

// add takes in one file. What a site adds goes first, and what it says of something known overrides it.
func (c *Catalog) add(part Catalog, isSite bool) error {
	for _, system := range part.Systems {
		if err := c.addSystem(system); err != nil {
			return err
		}
	}
	for _, repository := range part.Repositories {
		if err := c.addRepository(repository, isSite); err != nil {
			return err
		}
	}
	var fresh []Entry
	for _, group := range part.Entries {
		versions := group.Versions
		if group.Versions, group.Component = nil, cmp.Or(group.Component, c.componentOf(group.Name)); versions == nil {
			versions = []Entry{{}}
		}
		for _, version := range versions {
			entry := group.With(version)
			if entry.From = strings.ToLower(entry.From); !slices.Contains([]string{Distro, Vendor, Source, Conda, Pip}, entry.From) {
				return fmt.Errorf("the entry %s needs `from`: distro, vendor, source or conda-forge, not %q", entry.Name, entry.From)
			}
			overridden, err := c.override(entry, isSite)
			if !overridden {
				entry, err = c.complete(entry)
			}
			if err != nil {
				return fmt.Errorf("the entry %s %w", entry.ID(), err)
			} else if overridden {
				continue
			}
			if fresh = append(fresh, entry); !slices.Contains(c.components, entry.Component) {
				c.components = append(c.components, entry.Component)
			}
		}
	}
	if isSite {
		c.Entries = append(fresh, c.Entries...)
	} else {
		c.Entries = append(c.Entries, fresh...)
	}
	c.GPUs, c.Adapters = append(part.GPUs, c.GPUs...), append(part.Adapters, c.Adapters...)
	*c = overlay(*c, Catalog{Mirrors: part.Mirrors, Architectures: part.Architectures, Tried: part.Tried, Sizes: part.Sizes}, false)
	return nil
}

func (c *Catalog) componentOf(name string) string {
	known, _ := lists.First(c.Entries, func(e Entry) bool { return e.Name == name })
	return cmp.Or(known.Component, name)
}

func (c *Catalog) addSystem(system System) error {
	if i := slices.IndexFunc(c.Systems, func(s System) bool { return s.ID == system.ID }); i >= 0 {
		c.Systems[i] = overlay(c.Systems[i], system, false)
		return nil
	}
	model, known := c.System(system.Like)
	if system.Like != "" && !known {
		return fmt.Errorf("the system %s is like %s, which is not in the catalog", system.ID, system.Like)
	}
	model.Title, model.Ends, model.Newest = system.ID, "", ""
	system = overlay(model, system, false)
	if system.ID == "" || system.Manager != "apt" && system.Manager != "dnf" {
		return fmt.Errorf("the system %q needs an id, and either `like` or a manager, apt or dnf", system.ID)
	}
	c.Systems = append(c.Systems, system)
	return nil
}

func (c *Catalog) addRepository(repository Repository, isSite bool) error {
	overridden := false
	for i, known := range c.Repositories {
		if isSite && known.Name == repository.Name && (repository.OS == nil || slices.Equal(known.OS, repository.OS)) {
			c.Repositories[i], overridden = overlay(known, repository, false), true
		}
	}
	if overridden {
		return nil
	}
	if repository.Enable == "" && (repository.URL == "" || repository.Keys == nil && repository.NodeKey == "") {
		return fmt.Errorf("the repository %q needs a url and the keys that sign it", repository.Name)
	}
	c.Repositories = append(c.Repositories, repository)
	return nil
}

// override changes the entries of a name and source: one version, or all where none is given.
func (c *Catalog) override(entry Entry, isSite bool) (found bool, err error) {
	for i := range c.Entries {
		if known := &c.Entries[i]; isSite && known.Name == entry.Name && known.From == entry.From && (entry.Version == "" || known.Version == entry.Version) {
			*known = overlay(*known, entry, false)
			found, err = true, cmp.Or(err, known.check())
		}
	}
	return found, err
}

// complete fills in what a new entry leaves to its model or to the defaults, and checks it.
func (c *Catalog) complete(entry Entry) (Entry, error) {
	if entry.Like != "" {
		model, known := lists.First(c.Entries, func(e Entry) bool { return e.Name == entry.Name && e.From == entry.From && e.Version == entry.Like })
		if !known {
			return entry, fmt.Errorf("is like version %s, which is not in the catalog from that source", entry.Like)
		}
		model.SHA256, model.Git = "", ""
		entry = overlay(model, entry, false)
	}
	entry.Title = cmp.Or(entry.Title, entry.Name)
	return entry, entry.check()
}
