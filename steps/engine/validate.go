package engine

import (
	"context"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

// Validate times the fabric with osu_bw, after Apply or Resolve. The head takes part if it is a compute node, or if one would be alone.
func (r *Run) Validate(ctx context.Context) error {
	if len(r.active()) == 0 {
		return ctx.Err()
	}
	expected := where(r.nodes, func(n *node) bool { return n.selected && n.role.IsCompute })
	timed := where(expected, (*node).usable)
	if head := r.nodes[0]; len(timed) == 1 && timed[0] != head && head.usable() {
		timed = append(timed, head)
		if head.selected {
			expected = append(expected, head)
		}
	}
	for _, n := range r.active() {
		n.result.Status = event.OK
	}
	if len(timed) == 0 {
		return ctx.Err()
	}
	benchmark, err := timed[0].target.Benchmark()
	if err == nil {
		err = ctx.Err()
	}
	nodes := make([]validate.Node, len(timed))
	for i, n := range timed {
		n.result.Status, n.result.Reason = event.Untested, "interrupted before it was timed"
		if err != nil && ctx.Err() == nil {
			n.result.Reason = err.Error()
		}
		nodes[i] = validate.Node{Member: n.member, Facts: n.facts, Conn: n.conn}
	}
	if err != nil {
		return ctx.Err()
	}
	test := validate.Test{Benchmark: benchmark, Library: r.store.Library, Account: r.profile.Account(), Fabric: r.profile.Fabric, Emit: r.Emit}
	verdict, results := test.Run(ctx, nodes)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, n := range timed {
		result := results[n.name]
		result.Changed = n.result.Changed
		n.result = result
	}
	r.resume(ctx)
	r.qualify()
	verdict.Of, verdict.Accepted = len(expected), len(where(expected, func(n *node) bool { return n.result.Status == event.OK }))
	r.verdict = &verdict
	return nil
}
