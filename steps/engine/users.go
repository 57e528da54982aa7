package engine

import (
	"context"
	"fmt"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// requireIdle holds a node back while users are at work on it.
func (r *Run) requireIdle(ctx context.Context, n *node, status event.Status) error {
	if r.Force {
		return nil
	}
	var who string
	err := n.conn.Run(ctx, remote.Command{Script: steps.Busy(), Line: func(line string) { who = line }})
	if err == nil && who != "" {
		return held{status, who + "; apply again when it is idle, or with --force"}
	}
	return err
}

// resume gives back to Slurm the nodes that hpcsetup drained, in this run or an earlier one, and that are now accepted.
func (r *Run) resume(ctx context.Context) {
	each(lists.Where(r.active(), func(n *node) bool {
		return !r.foreign && n.facts.Drained && n.result.Status == event.OK && n.caveat() == ""
	}), func(n *node) error {
		if err := n.conn.Run(ctx, remote.Command{Script: steps.Resume()}); err != nil {
			return fmt.Errorf("it could not be resumed in Slurm: %w", err)
		}
		return nil
	})
}
