package steps

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// IfInstalled starts a NAME=VERSION that a node need not have, but must not have in another version.
const IfInstalled = "?"

// Packages are installed by the distribution's package manager, all of a node's in one transaction.
type Packages struct {
	// Names are NAME or NAME=VERSION. If one is missing, Whole asks for them all, as the distribution has some of a vendor's names.
	Names []string
	Whole bool
	// Files are packages that no repository has, and FileNames what they install.
	Files     []profiles.Download
	FileNames []string
	// Replaces are patterns of the packages that may be removed to make way.
	Replaces []string
	// Lockstep are patterns of the packages that must have one version.
	Lockstep []string
	// Hints say what it means if the package manager cannot find a package.
	Hints map[string]string
	// Built holds the packages if they come from source, and then they have a transaction of their own.
	Built *Artifact
}

// Check implements Want.
func (p Packages) Check() string {
	return shell.Line("check_packages", slices.Concat(p.Names, p.FileNames)...)
}

// Apply implements Want. Unless the packages are built, the node's transaction has done the work.
func (p Packages) Apply() string {
	if p.Built == nil {
		return ""
	}
	return Transaction{Names: p.Names, Artifact: p.Built}.script()
}

// list names the packages for a person.
func (p Packages) list() string {
	var names []string
	for _, spec := range slices.Concat(p.FileNames, p.Names) {
		if name := PackageName(spec); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// PackageName takes the version off a package.
func PackageName(spec string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(spec, IfInstalled), "=")
	return name
}

// Requests returns what to ask a package manager for: each package once, with its version if it has one anywhere.
func Requests(specs []string) (requests []string) {
	places := map[string]int{}
	for _, spec := range specs {
		spec = strings.TrimPrefix(spec, IfInstalled)
		// apt takes a last * off before it reads the rest as a pattern.
		if start, open := strings.CutSuffix(spec, "*"); open && strings.ContainsAny(start, "*?") && !strings.HasSuffix(start, "*") {
			spec += "*"
		}
		if i, twice := places[PackageName(spec)]; !twice {
			places[PackageName(spec)], requests = len(requests), append(requests, spec)
		} else if strings.Contains(spec, "=") {
			requests[i] = spec
		}
	}
	return requests
}

// Transaction is what one node's package manager does, from an artifact that holds all the files needed.
type Transaction struct {
	Names, Removes []string
	Artifact       *Artifact
}

func (t Transaction) script() string {
	return shell.Line("install_packages", append([]string{t.Artifact.Path(), strings.Join(t.Removes, " ")}, t.Names...)...) + "list_packages\n"
}

func packagesStep(name, purpose string, want Packages) Step {
	return Step{Name: name, Title: "install " + purpose + ": " + want.list(), Want: want}
}

// BuildTools is the step that readies a node to make artifacts.
func BuildTools(artifacts []*Artifact) (step Step, needed bool) {
	var names []string
	for _, artifact := range artifacts {
		names = append(names, artifact.Tools...)
	}
	slices.Sort(names)
	return packagesStep(stepBuildTools, "build tools", Packages{Names: slices.Compact(names)}), len(names) > 0
}

// InTransaction returns what a step adds to the node's package transaction, if it joins it.
func InTransaction(step Step) (Packages, bool) {
	want, ok := step.Want.(Packages)
	return want, ok && want.Built == nil
}
