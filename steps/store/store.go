// Package store makes each artifact once, on one node, and spreads it to the others.
package store

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/bundle"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

//go:embed store.sh
var embedded string

var functions = shell.Bare(embedded)

// Store is the artifacts of one run.
type Store struct {
	// Library is the nodes' steps.Library, and Account is who can log in from node to node.
	Library, Account string
	Emit             event.Sink
	// Proxy is the site's, if it has one. With a Bundle, nothing is fetched from anywhere else.
	Proxy  *Proxy
	Bundle *bundle.Bundle
}

// Host is a node that holds or wants artifacts.
type Host struct {
	profiles.Member
	Conn *remote.Conn
}

// Sum is what an artifact turned out to be. It travels only over the operator's connections.
type Sum struct {
	SHA256 string
	Size   int64
}

func (s Store) script(body string) string { return s.Library + functions + "open_cache\n" + body }

// Made reports whether a builder holds an artifact intact.
func (s Store) Made(ctx context.Context, builder Host, artifact *steps.Artifact) (sum Sum, made bool, err error) {
	output, err := builder.Conn.Output(ctx, s.script(shell.Line("made", artifact.Key)))
	_, absent := fmt.Sscan(output, &sum.SHA256, &sum.Size)
	return sum, absent == nil, err
}

// Make builds an artifact whose inputs have been gathered.
func (s Store) Make(ctx context.Context, builder Host, artifact *steps.Artifact) (Sum, error) {
	args := []string{artifact.Key, artifact.Build}
	for _, file := range artifact.Files {
		args = append(args, file.SHA256, file.Name)
	}
	job := Job{Name: "make-" + artifact.Key[:12], Script: s.script(shell.Line("make_artifact", args...))}
	if err := job.Run(ctx, builder, s.Emit); err != nil {
		return Sum{}, err
	}
	sum, made, err := s.Made(ctx, builder, artifact)
	if err == nil && !made {
		err = fmt.Errorf("the build left nothing; see %s", remote.JobLog(job.Name))
	}
	return sum, err
}

// Discard frees the room that artifacts took on a node that did not make them.
func (s Store) Discard(ctx context.Context, host Host) error {
	_, err := host.Conn.Output(ctx, functions+"discard\n")
	return err
}
