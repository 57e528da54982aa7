package steps

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// stepsOf names the steps after which components can be used.
func stepsOf(parts ...part) (names []string) {
	for _, p := range parts {
		names = append(names, p.Component+" packages", p.Component, p.Component+" links")
	}
	return names
}

// isMade is true of a component that comes as an artifact of its own.
func (p part) isMade() bool { return p.From != catalog.Distro && p.From != catalog.Vendor }

// install returns the steps that put a component on a node, prove it, and give it a modulefile.
func (t Target) install(p part) []Step {
	needs := append(stepsOf(t.related(p)...), stepUnpacking, stepCompilers)
	verify, trials := "", p.Verify
	for _, guest := range t.guests(p) {
		trials = slices.Concat(trials, guest.Verify)
	}
	if len(trials) > 0 {
		verify = "(\n" + functions("verify") + t.environment(p) + strings.Join(trials, "\n") + "\n)\n"
	}
	if p.Shared != "" && !t.IsHead {
		return append([]Step{t.fromShare(p)}, t.modulefile(p)...)
	}
	steps := t.fromPackages(p)
	title := fmt.Sprintf("install %s from %s", t.contents(p), p.From)
	switch {
	case len(p.Builds) > 0:
		want := Packages{Names: p.Builds, Built: t.artifact(p)}
		steps = append(steps, Step{Name: p.Component, Title: title + ", as the packages " + want.list(), Needs: needs, Want: want})
	case p.isMade():
		want := Prefix{Path: p.dir, Artifact: t.artifact(p), Verify: verify, Deep: t.Deep}
		steps = append(steps, Step{Name: p.Component, Title: title + " in " + p.dir, Needs: needs, Want: want, Requires: want.requires()})
		verify = ""
	}
	if p.KernelModule != "" {
		steps = append(t.guardModules(p, steps), t.build(p)...)
	}
	if steps = append(steps, links(p)...); verify != "" {
		tried := Script{Test: shell.Line("check_noted tried", p.ID()), Do: verify + shell.Line("remember tried", p.ID())}
		steps = append(steps, Step{
			Name: p.Component + " trial", Title: "try " + p.Label(), Want: tried,
			Needs: append(stepsOf(append(t.related(p), p)...), stepCompilers), RedoAfter: stepsOf(p),
		})
	}
	return append(steps, t.modulefile(p)...)
}

func (t Target) contents(p part) string {
	labels := []string{p.Label()}
	for _, guest := range t.guests(p) {
		if len(guest.Conda) > 0 {
			labels = append(labels, guest.Label())
		}
	}
	return strings.Join(labels, " with ")
}

func (t Target) fromPackages(p part) []Step {
	want := Packages{Names: p.Packages, Whole: p.From == catalog.Vendor, Replaces: p.Replaces, Lockstep: p.Lockstep}
	if t.IsHead {
		want.Names = slices.Concat(want.Names, p.Dev)
	}
	for _, file := range p.Downloads() {
		if file.Package != "" {
			want.Files, want.FileNames = append(want.Files, t.download(file)), append(want.FileNames, file.Package)
		}
	}
	if len(want.Names)+len(want.Files) == 0 {
		return nil
	}
	step := packagesStep(p.Component, p.Label(), want)
	if p.isMade() {
		return []Step{packagesStep(p.Component+" packages", "what "+p.Label()+" runs with", want)}
	}
	want.Names = locked(want.Names, t.pinned(p))
	step.Want = want
	return []Step{step}
}

// fromShare waits for the head to install into a directory that the node mounts.
func (t Target) fromShare(p part) Step {
	sharing := slices.DeleteFunc(slices.Clone(t.parts), func(other part) bool { return other.Shared == "" })
	seen := shell.Line("check_shared", p.Shared, p.dir)
	return Step{
		Name: p.Component, Title: fmt.Sprintf("use the head's %s in the shared %s", p.Label(), p.Shared), AwaitsHead: stepsOf(sharing...),
		Want: Script{Test: seen, Do: shell.Line("await_shared", p.dir)}, Requires: shell.Line("require_shared", p.Shared),
	}
}

// links gives a directory of ours to what packages put in /usr/bin beside its rivals, or under a name that only the node knows.
func links(p part) []Step {
	targets := map[string]string{}
	for name, target := range p.Links {
		targets[p.dir+"/bin/"+name] = target
	}
	if strings.Contains(p.Prefix, "*") {
		targets[p.dir] = p.Prefix
	}
	if len(targets) == 0 {
		return nil
	}
	want := Script{Do: shell.Line("remember prefix", p.dir)}
	for _, link := range slices.Sorted(maps.Keys(targets)) {
		want.Test += shell.Line("check_link", link, targets[link])
		want.Do += shell.Line("put_link", link, targets[link])
	}
	return []Step{{
		Name: p.Component + " links", Title: fmt.Sprintf("link %s in %s", p.Label(), p.dir),
		Needs: []string{p.Component}, RedoAfter: []string{p.Component}, Want: want,
	}}
}
