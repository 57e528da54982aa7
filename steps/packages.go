package steps

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Packages are installed by the distribution's package manager, all of a node's in one transaction.
type Packages struct {
	Names []string
	// Locked packages are a component's own, so later nodes get the versions that the first one got.
	Locked bool
}

// Check implements Want.
func (p Packages) Check() string { return shell.Line("check_packages", p.Names...) }

// Apply implements Want. The transaction has done the work.
func (Packages) Apply() string { return "" }

// Transaction is what one node's package manager installs, from an artifact that holds all the files needed.
type Transaction struct {
	Names    []string
	Artifact *Artifact
}

// Repository is the artifact that offers package files to a node with no route out.
func Repository(system catalog.System, files []profiles.Download) *Artifact {
	return newArtifact(Artifact{Title: "packages", Files: files, Build: functions(system.Manager) + "build_repository\n"})
}

func packagesStep(name, purpose string, want Packages) Step {
	return Step{Name: name, Title: "install " + purpose + ": " + strings.Join(want.Names, ", "), Want: want}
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
