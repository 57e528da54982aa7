package steps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// recipe is what a component adds to the way that its source installs anything.
type recipe struct {
	// verify proves a new prefix by its effect, once the steps in needs are done.
	verify string
	needs  []string
	// against are the components that a source build is configured with, and that its module loads.
	against   []resolve.Part
	configure []string
}

// install returns the steps that put a component on a node and give it a modulefile.
func (t target) install(part resolve.Part, r recipe) []Step {
	var steps []Step
	if part.From == catalog.Distro {
		steps = t.fromPackages(part)
	} else {
		want := Prefix{Path: t.prefix(part), Artifact: t.artifact(part, r), Verify: r.verify, Deep: t.Deep}
		steps = []Step{{
			Name: part.Component, Title: fmt.Sprintf("install %s from %s in %s", part.Label(), part.From, want.Path),
			Needs: append([]string{stepUnpacking}, r.needs...), Want: want, Requires: want.requires(),
		}}
	}
	if len(part.Paths) == 0 {
		return steps
	}
	return append(steps, t.modulefile(part, r.against, steps[len(steps)-1].Name))
}

func (t target) fromPackages(part resolve.Part) []Step {
	names := part.Packages
	if t.isHead {
		names = slices.Concat(names, part.Dev)
	}
	steps := []Step{packagesStep(part.Component, part.Label(), Packages{Names: names, Locked: true})}
	if len(part.Links) == 0 {
		return steps
	}
	// Two MPIs from a distribution share /usr/bin, so each gets a bin of its own for its module to put first.
	prefix := t.prefix(part)
	links := Script{Do: shell.Line("remember prefix", prefix)}
	for _, name := range slices.Sorted(maps.Keys(part.Links)) {
		links.Test += shell.Line("check_link", prefix+"/bin/"+name, part.Links[name])
		links.Do += shell.Line("put_link", prefix+"/bin/"+name, part.Links[name])
	}
	return append(steps, Step{
		Name: part.Component + " links", Title: fmt.Sprintf("link the programs of %s in %s/bin", part.Label(), prefix),
		Needs: []string{part.Component}, Want: links,
	})
}

// artifact returns the packed prefix of a component from conda-forge or from source.
func (t target) artifact(part resolve.Part, r recipe) *Artifact {
	prefix, sets := t.prefix(part), t.Stack.System.Packages
	a := Artifact{Title: part.Label(), Tools: sets["unpacking"], Needs: []string{stepBuildTools}, Build: functions("build")}
	if part.From == catalog.Conda {
		installer := t.Lock.Conda[t.condaRequest(t.node.Arch, condaInstaller).String()]
		a.Files = slices.Concat(installer, t.Lock.Conda[t.condaRequest(t.node.Arch, part.Conda).String()])
		names := []string{prefix, strings.Join(part.Programs, " ")}
		for _, file := range a.Files {
			names = append(names, file.Name)
		}
		a.Tools, a.Build = slices.Concat(a.Tools, sets["conda"]), a.Build+shell.Line("build_conda", names...)
		return newArtifact(a, names[:2]...)
	}
	a.Files = []profiles.Download{{Name: part.Name + "-" + part.Version + ".tar", URL: part.URL, SHA256: part.SHA256}}
	a.Tools = slices.Concat(a.Tools, sets["compilers"])
	inputs := append([]string{t.node.Platform(), prefix}, r.configure...)
	for _, other := range r.against {
		a.Tools, a.Needs = append(a.Tools, other.Dev...), append(a.Needs, other.Component, other.Component+" links")
		a.Build += t.environment(other)
		inputs = append(inputs, other.Name, other.Version, cmp.Or(other.From, other.Site))
	}
	a.Build += shell.Line("build_source", append([]string{prefix}, r.configure...)...)
	return newArtifact(a, inputs...)
}
