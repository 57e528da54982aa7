package engine

import (
	"context"
	"errors"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// preflight stops the nodes that what has been supplied would not fit on, or would disturb, or that a bundle has too little for.
func (r *Run) preflight(ctx context.Context) {
	builds := map[*node][]*steps.Artifact{}
	for _, s := range r.supplies {
		if s.made {
			continue
		}
		builds[s.builder] = append(builds[s.builder], s.Artifact)
		if err := r.store.Offers(s.Artifact); err != nil {
			for _, n := range s.nodes {
				n.stop(err)
			}
		}
	}
	each(lists.Where(r.active(), func(n *node) bool { return len(n.gaps) > 0 }), func(n *node) error {
		room, needed := steps.Room(n.todo(), n.transaction, builds[n])
		if !needed {
			return nil
		}
		gaps, err := r.survey(ctx, n, []steps.Step{room, steps.NoneInstalled(n.incoming)})
		switch {
		case err != nil:
			return err
		case len(gaps) > 0 && gaps[0].Name == room.Name:
			return errors.New(gaps[0].Reason)
		case len(gaps) > 0 || len(n.transaction.Removes) > 0:
			return r.requireIdle(ctx, n, event.Skipped)
		}
		return nil
	})
}
