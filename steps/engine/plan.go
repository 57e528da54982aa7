package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Plan works out every change and download. On the nodes it writes only to hpcsetup's own cache.
func (r *Run) Plan(ctx context.Context) (event.Plan, error) {
	if err := r.compare(ctx); err != nil {
		return event.Plan{}, err
	}
	defer r.stage("planning")()
	if len(r.wanting(func(steps.Step) bool { return true })) > 0 {
		if err := cmp.Or(r.findPrivateKeys(ctx), r.openProxy(ctx)); err != nil {
			return event.Plan{}, err
		}
	}
	solvers := solvers{}
	defer solvers.close()
	// A version that is locked for one node binds those that already have that package, so they are looked at again.
	for r.supply(ctx, solvers) {
		r.surveyAll(ctx)
	}
	if r.preflight(ctx); ctx.Err() != nil {
		return event.Plan{}, ctx.Err()
	}
	for _, n := range r.active() {
		n.result.Status, n.notes = event.OK, n.target.Notes()
	}
	plan := r.describe()
	r.Emit(plan)
	return plan, nil
}

// supply finds what the nodes' gaps are filled from, and reports whether that locked new versions.
func (r *Run) supply(ctx context.Context, solvers solvers) bool {
	r.supplies = nil
	for _, n := range r.active() {
		n.transaction, n.incoming = steps.Transaction{}, nil
		all := n.todo()
		for _, gap := range n.gaps {
			all = append(all, gap.Step) // with what the node itself objected to
		}
		if i := slices.IndexFunc(all, func(step steps.Step) bool { return step.Blocker != "" }); i >= 0 {
			n.stop(errors.New(all[i].Blocker))
		}
	}
	each(r.wanting(func(step steps.Step) bool { return step.Disrupts }), func(n *node) error { return r.requireIdle(ctx, n, event.Skipped) })
	r.supplyMade(ctx)
	return r.supplyPackages(ctx, solvers)
}

// wanting returns the nodes that have such a step to do.
func (r *Run) wanting(such func(steps.Step) bool) []*node {
	return lists.Where(r.active(), func(n *node) bool { return len(n.gaps) > 0 && slices.ContainsFunc(n.todo(), such) })
}

func (r *Run) rebooting() []string {
	return names(r.wanting(func(step steps.Step) bool { _, reboots := step.Want.(steps.Reboot); return reboots }))
}

// blockers is a plan that has only those.
func (r *Run) blockers() event.Plan {
	plan := event.Plan{
		Stack: []string{}, Upgrades: []event.Upgrade{}, Blockers: []event.Blocker{}, Notes: []event.Blocker{}, Changes: []event.Change{},
		Artifacts: []event.Artifact{}, Unverified: []event.Unverified{}, Reboots: []string{},
	}
	reasons := map[string]int{}
	for _, n := range lists.Where(r.nodes, func(n *node) bool { return n.selected && !n.usable() }) {
		blocker := slot(&plan.Blockers, reasons, n.result.Reason, event.Blocker{Reason: n.result.Reason})
		blocker.Nodes = append(blocker.Nodes, n.name)
	}
	return plan
}

func (r *Run) describe() event.Plan {
	plan, notes, changes := r.blockers(), map[string]int{}, map[string]int{}
	plan.Upgrades, plan.Unverified, plan.Reboots = append(plan.Upgrades, r.upgrades...), append(plan.Unverified, r.unverified...), r.rebooting()
	if r.cluster.Lock != nil {
		plan.Stack = r.cluster.Stack.Labels()
	}
	for _, n := range r.active() {
		for _, text := range n.notes {
			note := slot(&plan.Notes, notes, text, event.Blocker{Reason: text})
			note.Nodes = append(note.Nodes, n.name)
		}
		if removes := n.transaction.Removes; len(removes) > 0 {
			title := "remove, to make way: " + strings.Join(removes, ", ")
			change := slot(&plan.Changes, changes, title, event.Change{Title: title, Removal: true})
			change.Nodes = append(change.Nodes, n.name)
		}
		for _, batch := range n.batches() {
			for _, step := range batch.Steps {
				change := slot(&plan.Changes, changes, step.Title, event.Change{Step: step.Name, Title: step.Title})
				change.Nodes = append(change.Nodes, n.name)
			}
		}
	}
	for _, s := range r.supplies {
		artifact := event.Artifact{Nodes: names(lists.Where(s.nodes, (*node).usable)), Title: s.Title, Builder: s.builder.name, Made: s.made, Bytes: s.Size()}
		for _, file := range s.Files {
			artifact.Files = append(artifact.Files, file.Name)
		}
		if len(artifact.Nodes) > 0 {
			plan.Artifacts = append(plan.Artifacts, artifact)
		}
	}
	return plan
}

// slot returns the item of a list that a key stands for, adding it if it is new.
func slot[T any](list *[]T, index map[string]int, key string, fresh T) *T {
	if _, ok := index[key]; !ok {
		index[key], *list = len(*list), append(*list, fresh)
	}
	return &(*list)[index[key]]
}

func (n *node) todo() []steps.Step { return steps.Todo(n.wanted, n.gaps) }

func (n *node) batches() []steps.Batch { return steps.Batches(n.todo(), n.transaction) }
