package store

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Locator returns a steps.Cluster's Locate: a file of that name in the directory, if one is given, or else the catalog's mirror.
func Locator(known *catalog.Catalog, directory string) func(profiles.Download) string {
	return func(file profiles.Download) string {
		if repository, isGit := strings.CutPrefix(file.URL, steps.GitPrefix); isGit {
			return steps.GitPrefix + known.Mirrored(repository)
		}
		if directory != "" {
			if _, err := os.Stat(filepath.Join(directory, file.Name)); err == nil {
				return filepath.Join(directory, file.Name)
			}
		}
		return known.Mirrored(file.URL)
	}
}

// Solve returns the files that meet a request.
func Solve(ctx context.Context, request steps.Request) ([]profiles.Download, error) {
	if request.From == catalog.Pip {
		return solvePip(ctx, request)
	}
	return solveConda(ctx, request)
}

// LockRequest solves a request, unless the lock has it.
func LockRequest(ctx context.Context, lock *profiles.Lock, request steps.Request, emit event.Sink) error {
	if lock.Files[request.String()] != nil {
		return nil
	}
	emit(event.Phase{Text: "solving " + request.String()})
	files, err := Solve(ctx, request)
	if err == nil {
		lock.Files[request.String()] = files
	}
	return err
}

// Unsettled names the first thing that LockInputs would have to reach out for, if there is one.
func Unsettled(target steps.Target) string {
	for _, request := range target.Requests() {
		if target.Lock.Files[request.String()] == nil {
			return request.String()
		}
	}
	for _, file := range target.Files() {
		if origin := steps.Origin(file); origin.SHA256 == "" && target.Lock.Files[origin.URL] == nil {
			return origin.Name
		}
	}
	return ""
}

// LockInputs adds to the lock the digest of everything that a node's steps are made from.
// It returns the files that it had to take as it found them, which nothing may be installed from without consent.
func LockInputs(ctx context.Context, target steps.Target, emit event.Sink) (unverified []event.Unverified, err error) {
	for _, request := range target.Requests() {
		if err := LockRequest(ctx, target.Lock, request, emit); err != nil {
			return nil, err
		}
	}
	for _, file := range target.Files() {
		origin := steps.Origin(file)
		if origin.SHA256 != "" || target.Lock.Files[origin.URL] != nil {
			continue
		}
		emit(event.Phase{Text: "fetching " + origin.Name + " to learn its digest"})
		location := target.Locate(origin)
		if origin.SHA256, origin.Size, err = learn(ctx, location); err != nil {
			return nil, err
		}
		if target.Lock.Files[origin.URL] = []profiles.Download{origin}; !file.Vouched() {
			unverified = append(unverified, event.Unverified{URL: Redacted(location), SHA256: origin.SHA256})
		}
	}
	return unverified, nil
}
