package steps

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// A component's own packages are pinned twice: the lock has their versions, and each node holds them.
// Their ordinary dependencies are not, and go on getting security fixes.

func (t Target) lockKey(p part) string { return p.ID() + " on " + t.Platform(t.node) }

func (t Target) pinned(p part) map[string]string { return t.Lock.Packages[t.lockKey(p)] }

// Pinned returns the locked version of each of the components' own packages.
func (t Target) Pinned() map[string]string {
	all := map[string]string{}
	for _, p := range t.parts {
		maps.Copy(all, t.pinned(p))
	}
	return all
}

// Pin locks the version of a package if it is a component's own: by its name, or else by its being from the component's vendor.
func (t Target) Pin(name, version string, from catalog.Repository) (added bool) {
	owner := slices.IndexFunc(t.parts, func(p part) bool { return MatchesAny(p.Holds, name) })
	if owner < 0 && from.Priority > 0 {
		owner = slices.IndexFunc(t.parts, func(p part) bool {
			return slices.ContainsFunc(p.repositories, func(r catalog.Repository) bool { return r.URL == from.URL })
		})
	}
	if owner < 0 || t.Pinned()[name] != "" {
		return false
	}
	key := t.lockKey(t.parts[owner])
	t.Lock.Packages[key] = merged(t.Lock.Packages[key], map[string]string{name: version})
	return true
}

// MatchesAny reports whether a package's name fits one of the patterns.
func MatchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// locked gives packages their locked versions, and adds the rest of those that are locked.
func locked(specs []string, versions map[string]string) []string {
	var all []string
	rest := maps.Clone(versions)
	for _, spec := range specs {
		name := PackageName(spec)
		if delete(rest, name); versions[name] != "" {
			spec = name + "=" + versions[name]
		}
		all = append(all, strings.TrimSuffix(spec, "=*"))
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		all = append(all, IfInstalled+name+"="+rest[name])
	}
	return all
}

func (t Target) pins() []Step {
	var patterns, subjects []string
	for _, p := range t.parts {
		if own := slices.Concat(p.Holds, slices.Sorted(maps.Keys(t.pinned(p)))); len(own) > 0 && t.gets(p) && profiles.On(t.Profile.Manage.Pins) {
			patterns, subjects = append(patterns, own...), append(subjects, p.Label())
		}
	}
	if t.Profile.Stack.HoldKernel {
		patterns, subjects = append(patterns, t.Stack.Packages["kernel"]...), append(subjects, "the kernel")
	}
	step := Step{Name: "pins", Title: "hold the packages of " + strings.Join(subjects, ", "), Needs: []string{stepPinning, stepPackages}, RedoAfter: []string{stepPackages}}
	if len(patterns) == 0 {
		if !t.node.Holds {
			return nil
		}
		step.Title, step.Needs = "release the packages that hpcsetup held", nil
	}
	for i, pattern := range patterns {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
	}
	held := strings.Join(patterns, "|")
	step.Want = Script{Test: shell.Line("check_pins", held), Do: shell.Line("put_pins", held)}
	return []Step{step}
}
