package catalog

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Where a component comes from.
const (
	Distro = "distro"
	Vendor = "vendor"
	Source = "source"
	Conda  = "conda-forge"
	Pip    = "pip"
)

// Entry is one version of a component from one source.
type Entry struct {
	Component string `yaml:"component"`
	Name      string `yaml:"name"`
	Title     string `yaml:"title"`
	Version   string `yaml:"version"`
	From      string `yaml:"from"`
	Note      string `yaml:"note"`
	// AnyVersion lets a profile name a version, and leaves it to the repository to have it.
	AnyVersion bool `yaml:"any_version"`

	// Versions stand for one entry each, which adds to this one. Like names the version that a site's new one copies.
	Versions []Entry `yaml:"versions"`
	Like     string  `yaml:"like"`
	// When holds additions, each made only If its condition holds.
	When []Entry `yaml:"when"`
	If   string  `yaml:"if"`

	OS   []string `yaml:"os"`
	Arch []string `yaml:"arch"`
	// Needs are the components that must be there, and Uses those that it is built and loaded with if they are.
	Needs []string `yaml:"needs"`
	Uses  []string `yaml:"uses"`
	// Requires limits the version of gcc, glibc, os, kernel, gpu, switches, adapter or a component, and Sources where a component is from.
	Requires map[string]string   `yaml:"requires"`
	Sources  map[string][]string `yaml:"sources"`
	// PMI lists the ways in which Slurm can start an MPI.
	PMI []string `yaml:"pmi"`
	// RuntimeOnly is true where nothing can be compiled against it. Broken says why it must not be used.
	RuntimeOnly bool   `yaml:"runtime_only"`
	Broken      string `yaml:"broken"`

	// Packages are NAME or NAME=VERSION, with * and ? allowed in a version. Dev are added where programs are compiled.
	Repositories []string `yaml:"repositories"`
	Packages     []string `yaml:"packages"`
	Dev          []string `yaml:"dev"`
	// Holds are patterns of the packages to pin, beside a vendor's. Replaces are those that it may remove.
	Holds    []string `yaml:"holds"`
	Replaces []string `yaml:"replaces"`
	// Shared is a directory that the head installs into, and that the other nodes must mount.
	Shared string `yaml:"shared"`

	// KernelModule makes it a part for hosts only, and is the module that proves it. DKMS names its source, if each node builds it.
	KernelModule string `yaml:"kernel_module"`
	DKMS         string `yaml:"dkms"`
	// Signed modules load under Secure Boot.
	Signed bool `yaml:"signed"`
	// DesktopPackages are added where there is a display, and SwitchPackages where there is an NVSwitch.
	DesktopPackages []string `yaml:"desktop_packages"`
	SwitchPackages  []string `yaml:"switch_packages"`
	// Lockstep are patterns of packages that must have one version. Prefers are PATTERN=VERSION, for dependencies that apt would take the newest of.
	Lockstep []string `yaml:"lockstep"`
	Prefers  []string `yaml:"prefers"`

	// Conda is what to ask conda-forge for. Within names the component whose prefix it joins.
	// Programs, if set, are the only ones kept in bin, so that its dependencies' kinit or openssl do not hide the system's.
	Conda    []string `yaml:"conda"`
	Within   string   `yaml:"within"`
	Programs []string `yaml:"programs"`
	// Adds asks for more in the prefixes of other components, where those come from conda-forge.
	Adds map[string][]string `yaml:"adds"`
	Pip  []string            `yaml:"pip"`

	// URL, with SHA256 or Git, is the source. Files are further sources, or package files.
	URL    string `yaml:"url"`
	SHA256 string `yaml:"sha256"`
	Git    string `yaml:"git"`
	Files  []File `yaml:"files"`
	// Tools are packages for the builder. Build is shell, which gets Configure as its arguments.
	Tools     []string `yaml:"tools"`
	Build     string   `yaml:"build"`
	Configure []string `yaml:"configure"`
	// Builds names the packages that Build makes, where it does not make a prefix.
	Builds []string `yaml:"builds"`

	// Prefix is where packages put it; a * in it is looked up on the node. Links give it a bin directory of its own instead.
	Prefix string            `yaml:"prefix"`
	Links  map[string]string `yaml:"links"`
	// Home is what others are configured with, if that is not its prefix.
	Home string `yaml:"home"`
	// Verify is shell that proves it by its effect.
	Verify []string `yaml:"verify"`

	// Env is set, and Paths are prepended, by the modulefile. Vars is bash whose effect the modulefile copies.
	Module string            `yaml:"module"`
	Env    map[string]string `yaml:"env"`
	Paths  map[string]string `yaml:"paths"`
	Vars   string            `yaml:"vars"`
	// Launcher is how an MPI's mpiexec takes its options: hydra or openmpi.
	Launcher string `yaml:"launcher"`
	// Settings are the defaults of its own placeholders.
	Settings map[string]string `yaml:"settings"`
}

// UnmarshalYAML also reads a version alone.
func (e *Entry) UnmarshalYAML(node *yaml.Node) error {
	type longForm Entry
	if node.Kind == yaml.ScalarNode {
		e.Version = node.Value
		return nil
	}
	return node.Decode((*longForm)(e))
}

// ID tells the entry from all others.
func (e Entry) ID() string { return strings.TrimSuffix(e.Name+"@"+e.Version, "@") + " from " + e.From }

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

// Related returns the components that it needs or uses.
func (e Entry) Related() []string { return slices.Concat(e.Needs, e.Uses) }

// Downloads returns its source, then its other files.
func (e Entry) Downloads() (files []File) {
	if e.URL != "" {
		files = append(files, File{URL: e.URL, SHA256: e.SHA256, Git: e.Git})
	}
	for _, file := range e.Files {
		if file.Each == nil {
			files = append(files, file)
		}
		for _, each := range file.Each {
			files = append(files, Fill(File{URL: file.URL, Package: file.Package}, map[string]string{"each": each}))
		}
	}
	return files
}

// File is something to download.
type File struct {
	URL    string `yaml:"url"`
	SHA256 string `yaml:"sha256"`
	// Git is a commit or tag of the repository at URL.
	Git string `yaml:"git"`
	// Package is what it installs, if it is a package.
	Package string `yaml:"package"`
	// Each stands for several files, which differ in {each}.
	Each []string `yaml:"each"`
}

var commit = regexp.MustCompile(`^[0-9a-f]{40}$`)

// Vouched reports whether the catalog fixes the file's bytes. Any other needs the operator's consent.
func (f File) Vouched() bool { return f.SHA256 != "" || commit.MatchString(f.Git) }

// Name is what the file is called in a build's inputs, and in a directory of downloads.
func (f File) Name() string {
	name, _, _ := strings.Cut(path.Base(f.URL), "?")
	if f.Git != "" {
		return strings.TrimSuffix(name, ".git") + ".tar"
	}
	return name
}
