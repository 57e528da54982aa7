package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

// Need is the packages that a node lacks.
type Need struct {
	// Kind is the same for nodes that get the same files.
	Kind string

	requests, fileNames, replaces, lockstep []string
	hints                                   map[string]string
	files                                   []profiles.Download
}

// Need returns which of the wanted packages a node lacks, and the state that they would be added to.
func (s Store) Need(ctx context.Context, host Host, wants []steps.Packages) (Need, error) {
	var all []string
	for _, want := range wants {
		all = append(all, want.Names...)
	}
	output, err := host.Conn.Output(ctx, s.Library+"list_packages\n"+shell.Line("missing_packages", all...)+"package_state | sha256sum\n")
	missing, state, _ := strings.Cut(output, "\n")
	return newNeed(wants, state, func(spec string) bool { return slices.Contains(strings.Fields(missing), spec) }), err
}

// BareNeed is that of a node with no packages at all.
func BareNeed(wants []steps.Packages) Need {
	return newNeed(wants, "bare", func(spec string) bool { return !strings.HasPrefix(spec, steps.IfInstalled) })
}

func newNeed(wants []steps.Packages, state string, lacks func(spec string) bool) Need {
	need, kind := Need{hints: map[string]string{}}, []string{state}
	for _, want := range wants {
		// The node's answer only selects among our names.
		for _, spec := range want.Names {
			if lacks(spec) || want.Whole && !strings.HasPrefix(spec, steps.IfInstalled) {
				need.requests = append(need.requests, spec)
			}
		}
		need.files, need.fileNames = append(need.files, want.Files...), append(need.fileNames, want.FileNames...)
		need.replaces, need.lockstep = append(need.replaces, want.Replaces...), append(need.lockstep, want.Lockstep...)
		maps.Copy(need.hints, want.Hints)
	}
	need.requests = steps.Requests(need.requests)
	for _, file := range need.files {
		kind = append(kind, file.SHA256)
	}
	for _, spec := range need.requests {
		kind = append(kind, steps.PackageName(spec)) // without versions, which the first run is the one to lock
	}
	slices.Sort(kind)
	need.Kind = steps.Digest(kind...)
	return need
}

func (n Need) versions() map[string]string {
	versions := map[string]string{}
	for _, spec := range n.requests {
		name, version, _ := strings.Cut(spec, "=")
		versions[name] = version
	}
	return versions
}

func (n Need) explain(err error) error {
	for name, hint := range n.hints {
		if strings.Contains(err.Error(), name) {
			return errors.New(hint)
		}
	}
	return err
}

// Solution is the transaction that meets a need.
type Solution struct {
	steps.Transaction
	Packages []Package
}

// Package is one that a solution installs.
type Package struct {
	Name, Version string
	// From is empty unless it is one of the catalog's repositories.
	From catalog.Repository
}

// unlike returns the wanted NAME=VERSION of each package that the solution has in another version.
func (s Solution) unlike(versions map[string]string) (specs []string) {
	for _, p := range s.Packages {
		if wanted := versions[p.Name]; wanted != "" && !steps.MatchesAny([]string{wanted}, p.Version) {
			specs = append(specs, p.Name+"="+wanted)
		}
	}
	return specs
}

// outOfStep returns what to ask for, to bring the packages that must have one version to the lowest that any of them has.
func (s Solution) outOfStep(patterns []string, pinned map[string]string) []string {
	versions := maps.Clone(pinned)
	for _, p := range s.Packages {
		versions[p.Name] = p.Version
	}
	var releases []string
	for name, version := range versions {
		if release, _, _ := strings.Cut(version, "-"); steps.MatchesAny(patterns, name) {
			releases = append(releases, release)
		} else {
			delete(versions, name)
		}
	}
	for name := range versions {
		versions[name] = slices.MinFunc(releases, catalog.Compare) + "-*"
	}
	return s.unlike(versions)
}

func (s *Solver) parse(answer string, need Need) (solution Solution, err error) {
	files := slices.Clone(need.files)
	for line := range strings.Lines(answer) {
		var verb string
		var p Package
		var file profiles.Download
		_, err := fmt.Sscan(shell.Text(line), &verb, &p.Name, &p.Version, &file.URL, &file.Size, &file.SHA256)
		if verb == "remove" {
			solution.Removes = append(solution.Removes, p.Name)
			continue
		}
		file.Name = fmt.Sprintf("%s_%.8s", p.Name, file.SHA256)
		// A builder must not be able to ask for the workstation's own files.
		if err != nil || !file.Valid() || profiles.CheckPackage(p.Name+"="+p.Version) != nil || isOnWorkstation(file.URL) {
			return Solution{}, fmt.Errorf("%s gave no usable URL and SHA-256 for the package %s; check its repositories", s.Builder.Name, p.Name)
		}
		for _, source := range s.Target.Sources() {
			if source.Serves(file.URL) {
				p.From = source.Repository
			}
		}
		solution.Packages, files = append(solution.Packages, p), append(files, file)
	}
	// dnf also says "replacing" of a package's own older version.
	solution.Removes = slices.DeleteFunc(solution.Removes, func(name string) bool {
		return slices.ContainsFunc(solution.Packages, func(p Package) bool { return p.Name == name })
	})
	solution.Names, solution.Artifact = slices.Concat(need.requests, need.fileNames), steps.PackageFiles(s.Target.Stack.System, files)
	return solution, nil
}
