package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// upgrades notes in the lock how its stack differs from what the nodes had. A component that is new, or gone, is no change of version.
func upgrades(before map[string]profiles.Pinned, lock *profiles.Lock) (all []event.Upgrade) {
	words := func(p profiles.Pinned) string { return p.Use + " from " + p.From }
	unfinished := lock.Was
	lock.Was = map[string]profiles.Pinned{}
	for _, key := range slices.Sorted(maps.Keys(lock.Stack)) {
		old, now := before[key], lock.Stack[key]
		if words(old) == words(now) {
			old = unfinished[key]
		}
		if old.From != "" && now.From != "" && words(old) != words(now) {
			lock.Was[key], all = old, append(all, event.Upgrade{Component: key, From: words(old), To: words(now)})
		}
	}
	return all
}

func (r *Run) allOK() bool {
	return !slices.ContainsFunc(r.nodes, func(n *node) bool { return n.selected && n.result.Status != event.OK })
}

// endRollout lets later applies go at full speed again.
func (r *Run) endRollout() error {
	if len(r.upgrades) == 0 || !r.whole() || !r.allOK() {
		return nil
	}
	r.cluster.Lock.Was = nil
	return r.profile.SaveLock(r.cluster.Lock)
}

// inTurn is true of a node that takes a new version in the rollout. Those that others wait for cannot queue behind them.
func (r *Run) inTurn(n *node, routes routes) bool {
	return len(r.upgrades) > 0 && len(n.gaps) > 0 && n != r.nodes[0] && len(routes[n]) == 0 &&
		!slices.ContainsFunc(r.supplies, func(s *supply) bool { return s.builder == n })
}

// switchDefaults makes the stack's modules the default ones, on all nodes or on none.
func (r *Run) switchDefaults(ctx context.Context) error {
	if !r.allOK() || r.verdict == nil {
		r.phase("the default modules stay as they were, since not every node was accepted")
		return ctx.Err()
	}
	if err := r.leaseAll(ctx, r.active()); err != nil {
		return err
	}
	r.phase("switching the default modules")
	each(r.active(), func(n *node) error {
		step := n.target.Defaults()
		if gaps, err := r.survey(ctx, n, []steps.Step{step}); err != nil || len(gaps) == 0 {
			return err
		}
		n.progress = newProgress([]steps.Step{step})
		if err := r.runBatch(ctx, n, steps.Batch{Steps: []steps.Step{step}}); err != nil {
			return fmt.Errorf("%w; apply again with --switch", err)
		}
		return nil
	})
	return ctx.Err()
}
