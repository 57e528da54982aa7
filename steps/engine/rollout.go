package engine

import (
	"context"
	"errors"
	"sync"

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
