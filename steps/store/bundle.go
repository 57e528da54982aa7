package store

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/bundle"
)

// RemakeBundle is the remedy for whatever one lacks.
const RemakeBundle = "make it again from this profile and its lock, on nodes like these"

// inIndex is true of an RPM, which dnf fetches as it solves, and which travels with the indexes.
func inIndex(file profiles.Download) bool { return !strings.Contains(file.URL, "/") }

// Offers names the inputs of an artifact that the bundle, if there is one, lacks.
func (s Store) Offers(artifact *steps.Artifact) error {
	var missing []string
	for _, file := range artifact.Files {
		if s.Bundle != nil && !inIndex(file) && !s.Bundle.Has(file.SHA256) {
			missing = append(missing, strings.TrimSuffix(file.Name, "_"+file.SHA256[:8]))
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("for %s, the bundle lacks or has damaged %s; %s", artifact.Title, strings.Join(missing, ", "), RemakeBundle)
}

// obtain opens a file on the workstation.
func (s Store) obtain(ctx context.Context, file profiles.Download) (fs.File, error) {
	if s.Bundle != nil {
		f, err := s.Bundle.File(file.SHA256)
		if err != nil {
			return nil, fmt.Errorf("the bundle lacks %s; %s", file.Name, RemakeBundle)
		}
		return f, nil
	}
	path, err := download(ctx, file)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Pack adds an artifact's inputs to a bundle. They come by way of the builder, which may have the only route to some.
func (s Store) Pack(ctx context.Context, builder Host, artifact *steps.Artifact, to *bundle.Writer) error {
	if err := s.Gather(ctx, builder, artifact); err != nil {
		return err
	}
	for _, file := range artifact.Files {
		if inIndex(file) {
			continue
		}
		if err := to.Add(file.SHA256, func(w io.Writer) error {
			// The workstation has what it had to fetch for the builder.
			if f, err := openCached(file); err == nil {
				defer f.Close()
				_, err := io.Copy(w, f)
				return err
			}
			return builder.Conn.Run(ctx, remote.Command{Script: shell.Line("cat", steps.Cache+"/files/"+file.SHA256), Stdout: w})
		}); err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

// PackIndexes adds to a bundle what solving needs, and returns its digest.
func (s *Solver) PackIndexes(ctx context.Context, to *bundle.Writer) (string, error) {
	if err := s.open(ctx); err != nil {
		return "", err
	}
	digest, err := s.Builder.Conn.Output(ctx, s.script("keep_indexes\n"))
	file := profiles.Download{Name: "indexes", URL: "/", SHA256: strings.TrimSpace(digest)}
	if err != nil || !file.Valid() {
		return "", fmt.Errorf("%s could not pack its package indexes: %w", s.Builder.Name, err)
	}
	path := steps.Cache + "/files/indexes"
	return file.SHA256, to.Add(file.SHA256, func(w io.Writer) error {
		return s.Builder.Conn.Run(ctx, remote.Command{Script: shell.Line("cat", path) + shell.Line("rm", path), Stdout: w})
	})
}

// openBundled gives the builder the bundle's indexes in place of its own.
func (s *Solver) openBundled(ctx context.Context) error {
	digest := s.Bundle.Indexes[s.Target.OwnPlatform()]
	if !s.Bundle.Has(digest) {
		return fmt.Errorf("the bundle has no intact package indexes for %s; %s", s.Target.OwnPlatform(), RemakeBundle)
	}
	indexes, err := s.Bundle.File(digest)
	if err != nil {
		return err
	}
	defer indexes.Close()
	err = s.Builder.Conn.Run(ctx, remote.Command{Script: s.script("reset_sources\nunpack_indexes\n"), Stdin: indexes})
	s.opened = err == nil
	return err
}
