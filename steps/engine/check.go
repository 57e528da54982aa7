package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Check compares each node with the profile and its lock, and changes nothing.
func (r *Run) Check(ctx context.Context) error {
	if err := r.compare(ctx); err != nil {
		return err
	}
	for _, n := range r.active() {
		n.result.Status = event.OK
		for _, gap := range n.gaps {
			n.result.Drift = append(n.result.Drift, event.Item{Step: gap.Name, Reason: gap.Reason})
		}
		if len(n.gaps) > 0 {
			n.result.Status, n.result.Reason = event.Drift, n.gaps[0].Name+": "+n.gaps[0].Reason
		}
		if len(n.gaps) > 1 {
			n.result.Reason += fmt.Sprintf(", and %d more", len(n.gaps)-1)
		}
	}
	r.qualify()
	return nil
}

// compare finds each node's gaps.
func (r *Run) compare(ctx context.Context) error {
	defer r.stage("checking")()
	if err := r.lockInputs(ctx); err != nil || len(r.active()) == 0 {
		return err
	}
	if err := r.choosePublicKeys(ctx); err != nil {
		return err
	}
	r.surveyAll(ctx)
	return ctx.Err()
}

func (r *Run) surveyAll(ctx context.Context) {
	shared := r.cluster.Shared()
	each(r.active(), func(n *node) (err error) {
		n.wanted = slices.Concat(shared, n.target.Own())
		n.gaps, err = r.survey(ctx, n, n.wanted)
		return err
	})
}

func (r *Run) survey(ctx context.Context, n *node, wanted []steps.Step) ([]steps.Gap, error) {
	if !r.Deep {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
		defer cancel()
	}
	output, err := n.conn.Output(ctx, n.library+steps.Survey(wanted))
	if err != nil {
		return nil, err
	}
	return steps.ReadSurvey(wanted, output)
}
