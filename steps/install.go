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
		step := Step{Name: p.Component, Title: title + " in " + p.dir, Needs: needs, Want: want, Requires: want.requires()}
		if t.sharesPrefix() {
			step = byHead(step, shell.Line("check_shared_prefix", p.dir, want.Artifact.Key), p.dir+"/.hpcsetup/"+want.Artifact.Key, verify)
		}
		steps, verify = append(steps, step), ""
	}
	if p.KernelModule != "" {
		steps = append(t.guardModules(p, steps), t.build(p)...)
	}
	if steps = append(steps, t.links(p)...); verify != "" {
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

// links gives a directory of ours to what packages put in /usr/bin beside its rivals, or under a name that only the node knows.
func (t Target) links(p part) []Step {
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
	step := Step{
		Name: p.Component + " links", Title: fmt.Sprintf("link %s in %s", p.Label(), p.dir),
		Needs: []string{p.Component}, RedoAfter: []string{p.Component}, Want: want,
	}
	if t.sharesPrefix() {
		step = byHead(step, want.Test, p.dir, "")
	}
	return []Step{step}
}
