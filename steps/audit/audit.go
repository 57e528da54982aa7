// Package audit checks the catalog's URLs, keys and package names against what is published.
package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Finding is the outcome of one check.
type Finding struct {
	// Kind is file, key, package or request.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Problem string `json:"problem,omitempty"`
}

// Type implements event.Event.
func (Finding) Type() string { return "finding" }

// Run checks, once each, all that the targets would fetch. The distribution's own package names take a node, and so a plan.
func Run(ctx context.Context, targets []steps.Target, report func(Finding)) {
	var checks errgroup.Group
	checks.SetLimit(4)
	seen, indexes := map[string]bool{}, map[string]func() (index, error){}
	var mu sync.Mutex
	check := func(kind, subject string, do func() error) {
		if seen[kind+subject] || ctx.Err() != nil {
			return
		}
		seen[kind+subject] = true
		checks.Go(func() error {
			finding := Finding{Kind: kind, Subject: subject}
			if err := do(); err != nil {
				finding.Problem = err.Error()
			}
			mu.Lock()
			defer mu.Unlock()
			report(finding)
			return nil
		})
	}
	for _, target := range targets {
		for _, file := range target.Files() {
			location := target.Locate(steps.Origin(file))
			check("file", store.Redacted(location), func() error { _, err := store.Read(ctx, location, 1); return err })
		}
		for _, request := range target.Requests() {
			check("request", request.String(), func() error { _, err := store.Solve(ctx, request); return err })
		}
		var vendors []func() (index, error)
		var places []string
		for _, source := range slices.DeleteFunc(target.Sources(), func(s steps.Source) bool { return len(s.KeyFiles) == 0 }) {
			check("key", store.Redacted(source.KeyFiles[0].URL), func() error { _, err := store.Keys(ctx, source); return err })
			if source.Priority == 0 {
				continue
			}
			if indexes[source.URL] == nil {
				indexes[source.URL] = sync.OnceValues(func() (index, error) { return readIndex(ctx, source, target.Stack.Manager) })
			}
			vendors, places = append(vendors, indexes[source.URL]), append(places, store.Redacted(source.URL))
		}
		for _, step := range target.UserSpace() {
			if want, joins := steps.InTransaction(step); joins && want.Whole && len(vendors) > 0 {
				for _, spec := range want.Names {
					check("package", spec+" in "+strings.Join(places, " or "), func() error { return find(spec, vendors) })
				}
			}
		}
	}
	_ = checks.Wait()
}

func find(spec string, vendors []func() (index, error)) error {
	name, version, exact := strings.Cut(spec, "=")
	var versions []string
	for _, read := range vendors {
		packages, err := read()
		if err != nil {
			return err
		}
		versions = append(versions, packages[name]...)
	}
	if slices.ContainsFunc(versions, func(has string) bool { return !exact || steps.MatchesAny([]string{version}, has) }) {
		return nil
	}
	if len(versions) == 0 {
		return fmt.Errorf("there is no package %s", name)
	}
	return fmt.Errorf("it is there only as %s", strings.Join(versions[max(0, len(versions)-5):], ", "))
}
