package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

const firmwareUpdater = "mlnx-fw-updater"

// Solver works out on a builder which files other nodes need. It writes only to hpcsetup's cache there.
type Solver struct {
	Store
	Builder Host
	// Target is the builder's, whose platform the other nodes share.
	Target steps.Target

	solved map[string]Solution
	// opened is true once the indexes have been fetched, as far as they could be.
	opened     bool
	refreshErr error
	proxy      string
	stopProxy  func()
}

// Close ends the route that the builder may have been lent.
func (s *Solver) Close() {
	if s.stopProxy != nil {
		s.stopProxy()
	}
}

// Solve meets the need of one node and all like it, or with no node, of one that has no packages.
// The components' own packages get their locked versions, or else are locked now.
func (s *Solver) Solve(ctx context.Context, node Host, need Need) (Solution, error) {
	saved := steps.Cache + "/solutions/" + steps.Digest(need.Kind, fmt.Sprint(s.Target.Sources()))
	solution, known := s.solved[saved]
	if !known {
		solution, known = s.recall(ctx, saved, need)
	}
	if known = known && len(solution.unlike(need.versions())) == 0; !known {
		solution = Solution{}
	}
	// A dependency is held to a version only by being asked for, so that may take a second try.
	for requests := need.requests; ; known = true {
		again := slices.Concat(solution.unlike(s.Target.Pinned()), solution.outOfStep(need.lockstep, s.Target.Pinned()))
		if known && len(again) == 0 {
			break
		}
		if slices.ContainsFunc(again, func(spec string) bool { return slices.Contains(requests, spec) }) {
			return solution, fmt.Errorf("%s cannot be had; restore it to the repository, or delete it from the lock", again[0])
		}
		requests = steps.Requests(slices.Concat(requests, again))
		answer, err := s.ask(ctx, node, saved, requests, need.files)
		if err == nil {
			solution, err = s.parse(answer, need)
		}
		if err != nil {
			return solution, need.explain(err)
		}
	}
	if slices.ContainsFunc(solution.Packages, func(p Package) bool { return p.Name == firmwareUpdater }) {
		return solution, errors.New("they would bring " + firmwareUpdater + ", which flashes adapters as it installs; hpcsetup never does that, so choose other packages")
	}
	for _, name := range solution.Removes {
		if !steps.MatchesAny(need.replaces, name) {
			return solution, fmt.Errorf("installing them would remove %s; remove it yourself first, or choose another stack", name)
		}
	}
	if s.solved == nil {
		s.solved = map[string]Solution{}
	}
	s.solved[saved] = solution
	return solution, nil
}

// recall returns an earlier solution whose artifact is still there, so that a node added later costs no download.
func (s *Solver) recall(ctx context.Context, saved string, need Need) (Solution, bool) {
	answer, err := s.Builder.Conn.Output(ctx, shell.Line("cat", saved))
	if err != nil {
		return Solution{}, false
	}
	solution, err := s.parse(answer, need)
	if err != nil {
		return Solution{}, false
	}
	_, made, _ := s.Made(ctx, s.Builder, solution.Artifact)
	return solution, made
}

func (s *Solver) ask(ctx context.Context, node Host, saved string, requests []string, files []profiles.Download) (string, error) {
	if err := s.open(ctx); err != nil {
		return "", err
	}
	if err := s.Gather(ctx, s.Builder, &steps.Artifact{Title: "package files", Files: files}); err != nil {
		return "", err
	}
	script := shell.Line("set --", requests...)
	for _, file := range files {
		script += shell.Line("name_package", file.SHA256) + "set -- \"$@\" \"$named\"\n"
	}
	command := remote.Command{}
	switch node.Conn {
	case nil:
		script += "empty_database | "
	case s.Builder.Conn:
		script += "package_database | "
	default:
		database, writer := io.Pipe()
		defer database.Close()
		go func() {
			writer.CloseWithError(node.Conn.Run(ctx, remote.Command{Script: s.Library + "package_database\n", Stdout: writer}))
		}()
		command.Stdin = database
	}
	script += "solve_packages \"$@\" >" + saved + ".new\n"
	for _, source := range s.Target.Sources() {
		if source.Priority > 0 {
			script += shell.Line("require_source", source.ID, source.URL, source.Name)
		}
	}
	var answer strings.Builder
	command.Script, command.Stdout = s.withRoute(script+shell.Line("mv", saved+".new", saved)+shell.Line("cat", saved)), &answer
	err := s.Builder.Conn.Run(ctx, command)
	if _, refused := errors.AsType[*remote.ExitError](err); !refused {
		return answer.String(), err
	}
	if s.Bundle != nil {
		return "", fmt.Errorf("the bundle cannot supply them: %w; %s", err, RemakeBundle)
	}
	if skew := s.Target.Skew(); s.refreshErr != nil && skew != "" {
		return "", fmt.Errorf("%s could not read its repositories, and %s: %w", s.Builder.Name, skew, s.refreshErr)
	}
	if s.refreshErr != nil {
		return "", fmt.Errorf("%w; before that, %s could not read every repository, by its own route or this workstation's: %w", err, s.Builder.Name, s.refreshErr)
	}
	return "", fmt.Errorf("the packages cannot be installed: %w; check the names and the repositories of %s, or delete a version that is gone from the lock", err, s.Builder.Name)
}

func (s *Solver) withRoute(script string) string {
	return s.script(s.Proxy.exports() + shell.Set("proxy", s.proxy) + script)
}

// open adds the stack's repositories to the builder's, and fetches the indexes by its own route, or else by the workstation's.
// One broken repository need not stop the rest, so its error is kept for when solving fails.
func (s *Solver) open(ctx context.Context) error {
	if s.opened {
		return nil
	} else if s.Bundle != nil {
		return s.openBundled(ctx)
	}
	script := "reset_sources\n" + s.Target.Preferences()
	for _, source := range s.Target.Sources() {
		keys, err := Keys(ctx, source)
		if err != nil {
			return err
		}
		script += source.Script(shell.Line("printf %s", keys))
	}
	urls, err := s.Builder.Conn.Output(ctx, s.script(script+"index_urls\n"))
	if err != nil {
		return err
	}
	refresh := func() error {
		return s.Builder.Conn.Run(ctx, remote.Command{Script: s.withRoute("refresh_index\n"), Tethered: true})
	}
	if s.opened = true; refresh() == nil {
		return nil
	}
	if s.proxy, s.stopProxy, s.refreshErr = s.Builder.Conn.Proxy(withMirrors(ctx, strings.Fields(urls))); s.refreshErr == nil {
		s.refreshErr = refresh()
	}
	return ctx.Err()
}

var anyURL = regexp.MustCompile(`https?://[^\s<>"]+`)

// withMirrors adds what the mirror lists among some URLs name, which the proxy cannot see through TLS.
func withMirrors(ctx context.Context, urls []string) []string {
	for _, url := range urls {
		if list, isList := strings.CutSuffix(url, "#mirrors"); isList && strings.HasPrefix(list, "http") {
			text, _ := Read(ctx, list, 1<<20) // the package manager will say so if it is out of reach
			urls = append(urls, anyURL.FindAllString(string(text), -1)...)
		}
	}
	return urls
}
