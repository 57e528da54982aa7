package engine

import (
	"context"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// PlanRemoval says what Remove would take out. Each node's ledger decides that, whatever the profile asks for today.
func (r *Run) PlanRemoval(ctx context.Context) event.Plan {
	defer r.stage("planning")()
	each(r.active(), func(n *node) error {
		system, known := r.catalog.System(n.facts.OS)
		if !known { // so nothing was ever installed there
			return nil
		}
		n.library, n.target = steps.Library(system, r.profile), steps.Target{Profile: r.profile}
		listing, err := n.conn.Output(ctx, n.library+steps.ListRemovals())
		if n.removal = n.target.Removal(listing, !r.whole()); err != nil || !n.removal.Disrupts {
			return err
		}
		return r.requireIdle(ctx, n, event.Skipped)
	})
	plan, changes := r.blockers(), map[string]int{}
	for _, n := range r.active() {
		for _, title := range n.removal.Titles {
			change := slot(&plan.Changes, changes, title, event.Change{Step: "removal", Title: title, Removal: true})
			change.Nodes = append(change.Nodes, n.name)
		}
	}
	r.Emit(plan)
	return plan
}

// Remove carries out the last PlanRemoval.
func (r *Run) Remove(ctx context.Context) error {
	r.remember("remove")
	defer r.stage("removing")()
	defer r.releaseAll()
	if err := r.leaseAll(ctx, lists.Where(r.active(), func(n *node) bool { return n.removal.Steps != nil })); err != nil {
		return err
	}
	nodes := r.active()
	for _, n := range r.nodes {
		if n.progress = newProgress(n.removal.Steps); !slices.Contains(nodes, n) {
			close(n.progress.ended)
		}
	}
	gate := newSSHDGate(r.routes())
	each(nodes, func(n *node) error {
		defer close(n.progress.ended)
		n.result.Status = event.OK
		n.stop(r.removeFrom(ctx, n, gate))
		r.Emit(event.Installed{Node: n.name, Result: n.result})
		return nil
	})
	return ctx.Err()
}

func (r *Run) removeFrom(ctx context.Context, n *node, gate *sshdGate) error {
	for _, step := range n.removal.Steps {
		batch := steps.Batch{Steps: []steps.Step{step}}
		run := func() error { return r.runBatch(ctx, n, batch) }
		if sshd, onTrial := batch.SSHD(); onTrial {
			run = func() error {
				return gate.pass(ctx, n, func() error { return r.trySSHD(ctx, n, batch, sshd, gate) })
			}
		}
		if err := run(); err != nil {
			return err
		}
	}
	if n.removal.Steps == nil {
		return nil
	}
	return n.conn.Run(ctx, remote.Command{Script: "rm -rf " + remote.JobLogs + " /run/hpcsetup"})
}
