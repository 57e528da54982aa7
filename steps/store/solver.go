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
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

// Need is the packages that a node lacks. Nodes with equal needs get the same files.
type Need struct{ Names, State string }

// Need returns which of the names a node lacks, and the state that they would be added to.
func (s Store) Need(ctx context.Context, host Host, names []string) (Need, error) {
	output, err := host.Conn.Output(ctx, s.Library+"list_packages\n"+shell.Line("missing_packages", names...)+"package_state | sha256sum\n")
	missing, state, _ := strings.Cut(output, "\n")
	// The node's answer only selects among our names.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(strings.Fields(missing), name) })
	slices.Sort(names)
	return Need{Names: strings.Join(slices.Compact(names), " "), State: state}, err
}

// Solver works out on a builder which files other nodes need. It writes only to hpcsetup's cache there.
type Solver struct {
	Store
	Builder Host
	System  catalog.System

	refreshed  bool
	refreshErr error
}

// Solution is the files that meet a need.
type Solution struct {
	Artifact *steps.Artifact
	Versions map[string]string
}

// Solve meets the need of one node and all like it. Packages in locked get those versions.
func (s *Solver) Solve(ctx context.Context, node Host, need Need, locked map[string]string) (Solution, error) {
	saved := steps.Cache + "/solutions/" + steps.Digest(s.System.ID, need.Names, need.State)
	if solution, ok := s.recall(ctx, saved, locked); ok {
		return solution, nil
	}
	if !s.refreshed {
		s.refreshed, s.refreshErr = true, s.refresh(ctx)
	}
	requests := strings.Fields(need.Names)
	for i, name := range requests {
		if version := locked[name]; version != "" {
			requests[i] += "=" + version
		}
	}
	database, err := node.Conn.Output(ctx, s.Library+"package_database\n")
	if err != nil {
		return Solution{}, err
	}
	var answer strings.Builder
	script := "umask 077\n{\n" + shell.Line("solve_packages", requests...) + "} >" + saved + ".new\n" + shell.Line("mv", saved+".new", saved) + shell.Line("cat", saved)
	err = s.Builder.Conn.Run(ctx, remote.Command{Script: s.script(script), Stdin: strings.NewReader(database), Stdout: &answer})
	if _, refused := errors.AsType[*remote.ExitError](err); refused && s.refreshErr != nil {
		return Solution{}, s.refreshErr
	} else if refused {
		return Solution{}, fmt.Errorf("the packages cannot be installed: %w; mend the repositories of %s, or delete a version that is gone from the lock", err, s.Builder.Name)
	} else if err != nil {
		return Solution{}, err
	}
	return s.parse(answer.String())
}

// recall returns an earlier solution whose artifact is still there, so that a node added later costs no download.
func (s *Solver) recall(ctx context.Context, saved string, locked map[string]string) (Solution, bool) {
	answer, err := s.Builder.Conn.Output(ctx, shell.Line("cat", saved))
	if err != nil {
		return Solution{}, false
	}
	solution, err := s.parse(answer)
	if err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(solution.Versions)), func(name string) bool {
		return locked[name] != "" && locked[name] != solution.Versions[name]
	}) {
		return Solution{}, false
	}
	made, _ := s.Made(ctx, s.Builder, solution.Artifact)
	return solution, len(made) > 0
}

// refresh fetches the package indexes by the builder's own route, or else by the workstation's.
// One broken repository need not stop the rest, so its error is kept for when solving fails.
func (s *Solver) refresh(ctx context.Context) error {
	conn := s.Builder.Conn
	run := func(args ...string) error {
		return conn.Run(ctx, remote.Command{Script: s.script(shell.Line("refresh_index", args...)), Tethered: true})
	}
	if run() == nil {
		return nil
	}
	urls, err := conn.Output(ctx, s.script("index_urls\n"))
	if err == nil {
		var proxy string
		var stop func()
		if proxy, stop, err = conn.Proxy(strings.Fields(urls)); err == nil {
			defer stop()
			err = run(proxy)
		}
	}
	if err != nil {
		return fmt.Errorf("%s cannot read its package repositories, by its own route or this workstation's: %w; give one of the two a route", s.Builder.Name, err)
	}
	return nil
}

func (s *Solver) parse(answer string) (Solution, error) {
	versions := map[string]string{}
	var files []profiles.Download
	for line := range strings.Lines(answer) {
		var name, version string
		var file profiles.Download
		_, err := fmt.Sscan(shell.Text(line), &name, &version, &file.URL, &file.Size, &file.SHA256)
		file.Name = fmt.Sprintf("%s_%.8s", name, file.SHA256)
		// A builder must not be able to ask for the workstation's own files.
		if err != nil || !file.Valid() || strings.HasPrefix(file.URL, "/") || strings.HasPrefix(file.URL, "file://") {
			return Solution{}, fmt.Errorf("%s gave no usable URL and SHA-256 for the package %s; check its repositories", s.Builder.Name, name)
		}
		versions[name], files = version, append(files, file)
	}
	return Solution{Artifact: steps.Repository(s.System, files), Versions: versions}, nil
}
