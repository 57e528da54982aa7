// Package catalog says what exists: versions, sources, checksums and compatibility rules, as embedded data.
package catalog

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Where a component comes from.
const (
	Distro = "distro"
	Source = "source"
	Conda  = "conda-forge"
)

// Catalog lists systems and entries, each with the preferred ones first.
type Catalog struct {
	Systems []System
	Entries []Entry
}

// System is one release of an operating system.
type System struct {
	// ID is NAME@VERSION, as os-release has them.
	ID       string `yaml:"id"`
	Title    string `yaml:"title"`
	Codename string `yaml:"codename"`
	// Manager is the package manager.
	Manager string `yaml:"manager"`
	GCC     string `yaml:"gcc"`
	Glibc   string `yaml:"glibc"`
	// ModuleDir and LmodDir are searched by Environment Modules and by Lmod as they come.
	ModuleDir string `yaml:"module_dir"`
	LmodDir   string `yaml:"lmod_dir"`
	// Packages gives this system's names for the sets of packages that steps ask for.
	Packages map[string][]string `yaml:"packages"`
}

// Entry is one version of a component from one source.
type Entry struct {
	Component string `yaml:"component"`
	Name      string `yaml:"name"`
	Title     string `yaml:"title"`
	Version   string `yaml:"version"`
	From      string `yaml:"from"`
	Note      string `yaml:"note"`

	// OS lists the systems that it is for; empty is all. Requires limits the versions of gcc, glibc or other components.
	OS       []string          `yaml:"os"`
	Requires map[string]string `yaml:"requires"`
	// Within names the entry, of the same source, whose prefix already holds this one.
	Within string `yaml:"within"`

	// Packages are the distribution's; Dev are added where programs are compiled. Links give them a bin directory of their own.
	Packages []string          `yaml:"packages"`
	Dev      []string          `yaml:"dev"`
	Links    map[string]string `yaml:"links"`
	// Conda is what to ask conda-forge for. Programs, if set, are the only ones kept in bin,
	// so that loading the module does not put its dependencies' kinit or openssl before the system's.
	Conda    []string `yaml:"conda"`
	Programs []string `yaml:"programs"`
	// URL and SHA256 are the source tarball's.
	URL    string `yaml:"url"`
	SHA256 string `yaml:"sha256"`

	// Env is set, and Paths are prepended, by the modulefile. {prefix} stands for where the entry is installed.
	Env   map[string]string `yaml:"env"`
	Paths map[string]string `yaml:"paths"`
	// Launcher is how an MPI's mpiexec takes its options: hydra or openmpi.
	Launcher string `yaml:"launcher"`
}

// Use is the entry as a profile names it.
func (e Entry) Use() string {
	switch {
	case e.Version == "":
		return e.Name
	case e.Name == e.Component:
		return e.Version
	}
	return e.Name + "@" + e.Version
}

// Label is the entry as a person names it.
func (e Entry) Label() string { return strings.TrimSpace(e.Title + " " + e.Version) }

// Answers reports whether the entry is one that use names: NAME, NAME@VERSION, or VERSION alone
// where the component has a product of its own name. A version may leave out its last parts.
func (e Entry) Answers(use string) bool {
	use = strings.ToLower(use)
	return Covers(use, e.Name+"@"+e.Version) || e.Name == e.Component && Covers(e.Name+"@"+use, e.Name+"@"+e.Version)
}

// Covers reports whether a NAME or NAME@VERSION, whose version may be cut short, names the exact NAME@VERSION.
func Covers(pattern, exact string) bool {
	rest, ok := strings.CutPrefix(exact, pattern)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], "@.-"))
}

// System returns the system that covers a NAME@VERSION.
func (c *Catalog) System(id string) (System, bool) {
	i := slices.IndexFunc(c.Systems, func(s System) bool { return Covers(s.ID, strings.ToLower(id)) })
	if i < 0 {
		return System{}, false
	}
	return c.Systems[i], true
}

// Of returns a component's entries.
func (c *Catalog) Of(component string) []Entry {
	return slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool { return e.Component != component })
}

//go:embed data/*.yaml
var data embed.FS

// Load reads the embedded catalog.
func Load() (*Catalog, error) {
	c := &Catalog{}
	files, err := fs.Glob(data, "data/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := data.ReadFile(file)
		if err == nil {
			err = c.add(text)
		}
		if err != nil {
			return nil, fmt.Errorf("catalog %s: %w", file, err)
		}
	}
	return c, nil
}

// add reads one file. An entry with `versions` stands for one entry per item, which adds to the keys that they share.
func (c *Catalog) add(text []byte) error {
	var file struct {
		Systems []System    `yaml:"systems"`
		Entries []yaml.Node `yaml:"entries"`
	}
	if err := yaml.Load(text, &file, yaml.WithKnownFields()); err != nil {
		return err
	}
	c.Systems = append(c.Systems, file.Systems...)
	for _, node := range file.Entries {
		var group struct {
			Versions []yaml.Node `yaml:"versions"`
		}
		if err := node.Decode(&group); err != nil {
			return err
		}
		if group.Versions == nil {
			group.Versions = []yaml.Node{{Kind: yaml.MappingNode}}
		}
		for _, version := range group.Versions {
			var shared struct {
				Entry    `yaml:",inline"`
				Versions yaml.Node `yaml:"versions"`
			}
			err := node.Load(&shared, yaml.WithKnownFields())
			if version.Kind == yaml.ScalarNode {
				shared.Version = version.Value
			} else if err == nil {
				err = version.Load(&shared.Entry, yaml.WithKnownFields())
			}
			if err != nil {
				return err
			}
			c.Entries = append(c.Entries, shared.withVersion())
		}
	}
	return nil
}

// withVersion fills in {version}.
func (e Entry) withVersion() Entry {
	fill := strings.NewReplacer("{version}", e.Version).Replace
	e.URL = fill(e.URL)
	for i := range e.Conda {
		e.Conda[i] = fill(e.Conda[i])
	}
	return e
}
