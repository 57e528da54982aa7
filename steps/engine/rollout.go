package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// rollout lets one node through before the rest, and those in batches until too many have failed.
type rollout struct {
	batch, budget int
	// refusal is for the nodes that are then left.
	refusal held

	mu              sync.Mutex
	changed         *sync.Cond
	proven          bool
	running, failed int
}

func newRollout(batch, budget int, refusal held) *rollout {
	g := &rollout{batch: max(batch, 1), budget: budget, refusal: refusal}
	g.changed = sync.NewCond(&g.mu)
	return g
}

func (g *rollout) pass(try func() error) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	closed := func() bool { return g.failed > g.budget || g.failed > 0 && !g.proven }
	for !closed() && (g.running >= g.batch || g.running > 0 && !g.proven) {
		g.changed.Wait()
	}
	if closed() {
		return g.refusal
	}
	g.running++
	g.mu.Unlock()
	err := try()
	g.mu.Lock()
	hold, isHeld := errors.AsType[held](err)
	if err != nil && !isHeld && !errors.Is(err, context.Canceled) {
		g.failed++
	}
	g.running, g.proven = g.running-1, g.proven || err == nil || hold.status == event.Pending && g.refusal.status != event.Pending
	g.changed.Broadcast()
	return err
}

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
