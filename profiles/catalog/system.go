package catalog

import (
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// System is one release of an operating system.
type System struct {
	// ID is NAME@VERSION, as os-release has them. Is holds the other names by which entries know it, such as el@9 and rpm.
	ID string   `yaml:"id"`
	Is []string `yaml:"is"`
	// Like names the system that it takes its other keys from.
	Like     string `yaml:"like"`
	Title    string `yaml:"title"`
	Codename string `yaml:"codename"`
	// Ends is the last day of standard support, and Newest the latest minor release, where nodes report one.
	Ends   string `yaml:"ends"`
	Newest string `yaml:"newest"`
	// Image is the base of an export.
	Image string `yaml:"image"`
	// Manager is apt, or dnf, which also stands for yum.
	Manager string `yaml:"manager"`
	GCC     string `yaml:"gcc"`
	Glibc   string `yaml:"glibc"`
	Python  string `yaml:"python"`
	// ModuleDir and LmodDir are searched by Environment Modules and by Lmod as they come.
	ModuleDir string `yaml:"module_dir"`
	LmodDir   string `yaml:"lmod_dir"`
	// Packages gives this system's names for the sets of packages that steps ask for.
	Packages     map[string][]string `yaml:"packages"`
	Repositories []string            `yaml:"repositories"`
	Settings     map[string]string   `yaml:"settings"`
}

// Release is a system at one of its minor releases, or at whichever a node has.
type Release struct {
	System
	// OS is NAME@VERSION.
	OS string
}

// Version is the release's own; the newest, if OS leaves the minor release open.
func (r Release) Version() string {
	_, version, _ := strings.Cut(r.OS, "@")
	if r.OS == r.ID && r.Newest != "" {
		return r.Newest
	}
	return version
}

// Matches reports whether any of the patterns, such as ubuntu, el@8 or rpm, names the release. No patterns name them all.
func (r Release) Matches(patterns ...string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return Covers(pattern, r.OS) || slices.ContainsFunc(r.Is, func(name string) bool { return Covers(pattern, name) })
	})
}

// Superseded is true of a minor release that the mirrors no longer carry.
func (r Release) Superseded() bool { return r.Newest != "" && Satisfies(r.Version(), "<"+r.Newest) }

// Label is the release as a person names it, and says if it has ended.
func (r Release) Label() string {
	label := r.Title + strings.TrimPrefix(r.OS, r.ID)
	if r.Ends != "" && r.Ends < time.Now().Format(time.DateOnly) || r.Superseded() {
		label += " (ended)"
	}
	return label
}

// Repository is a source of packages. All those of one name that suit a node apply.
type Repository struct {
	Name string   `yaml:"name"`
	OS   []string `yaml:"os"`
	Arch []string `yaml:"arch"`
	// Vault is for a release that has left the mirrors. It is passed over if it does not answer.
	Vault bool `yaml:"vault"`
	// Enable is the id of a repository that the system has, and keeps switched off.
	Enable string `yaml:"enable"`

	URL   string `yaml:"url"`
	Suite string `yaml:"suite"`
	// Keys are URLs, of which only the keys in Fingerprints are used. NodeKey is a file that the system came with.
	Keys         []string `yaml:"keys"`
	Fingerprints []string `yaml:"fingerprints"`
	NodeKey      string   `yaml:"node_key"`
	// Priority above zero marks a vendor's, whose packages go before the distribution's and are pinned.
	Priority int `yaml:"priority"`
}

// RepositoriesFor returns the repositories of some names that suit a node.
func (c *Catalog) RepositoriesFor(release Release, arch string, names ...string) []Repository {
	return lists.Where(c.Repositories, func(r Repository) bool {
		return slices.Contains(names, r.Name) && release.Matches(r.OS...) && (len(r.Arch) == 0 || slices.Contains(r.Arch, arch)) &&
			(!r.Vault || release.Newest == "" || release.Superseded())
	})
}
