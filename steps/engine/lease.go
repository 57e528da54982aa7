package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// leaseAll takes the head first, so that of two runs on one cluster one gets all its nodes and the other none.
func (r *Run) leaseAll(ctx context.Context, nodes []*node) error {
	if len(nodes) == 0 {
		return nil
	}
	head := r.nodes[0]
	if head.conn != nil && head.release == nil {
		if leased, ok := errors.AsType[held](head.lease(ctx)); ok {
			return fmt.Errorf("nothing was changed, since the head %s is taken: %s", head.name, leased.reason)
		}
	}
	each(lists.Where(nodes, func(n *node) bool { return n.release == nil }), func(n *node) error { return n.lease(ctx) })
	return ctx.Err()
}

func (n *node) lease(ctx context.Context) (err error) {
	n.release, err = n.conn.Lease(ctx)
	if leased, ok := errors.AsType[*remote.Leased](err); ok {
		return held{event.Skipped, leased.Error()}
	}
	return err
}

func (r *Run) releaseAll() {
	each(lists.Where(r.nodes, func(n *node) bool { return n.release != nil }), func(n *node) error {
		n.release()
		n.release = nil
		return nil
	})
}
