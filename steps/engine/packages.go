package engine

import (
	"context"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// solvers holds one for each builder.
type solvers map[*node]*store.Solver

func (all solvers) close() {
	for _, solver := range all {
		solver.Close()
	}
}

// supplyPackages solves one transaction for each set of nodes that are alike, and reports whether that locked new versions.
func (r *Run) supplyPackages(ctx context.Context, solvers solvers) (pinned bool) {
	var mu sync.Mutex
	needs := map[*node]store.Need{}
	each(lists.Where(r.active(), func(n *node) bool { return len(n.packages()) > 0 }), func(n *node) error {
		need, err := r.store.Need(ctx, n.host(), n.packages())
		mu.Lock()
		defer mu.Unlock()
		needs[n] = need
		return err
	})
	for _, first := range r.active() {
		need, wanting := needs[first]
		if !wanting || !first.usable() || first.transaction.Artifact != nil {
			continue
		}
		alike := lists.Where(r.active(), func(n *node) bool { return needs[n].Kind == need.Kind && n.facts.Platform() == first.facts.Platform() })
		solution, err := r.solverOn(r.builderFor(first, r.nodes), solvers).Solve(ctx, first.host(), need)
		if err != nil {
			for _, n := range alike {
				n.stop(elsewhere(ctx, "solving packages", err))
			}
			continue
		}
		pinned = first.pin(solution) || pinned
		var incoming []string
		for _, p := range solution.Packages {
			incoming = append(incoming, p.Name)
		}
		for _, n := range alike {
			n.transaction, n.incoming = solution.Transaction, incoming
		}
		r.addSupply(ctx, solution.Artifact, alike...)
	}
	return pinned
}

func (r *Run) solverOn(builder *node, solvers solvers) *store.Solver {
	if solvers[builder] == nil {
		r.phase("solving packages on %s", builder.name)
		solvers[builder] = &store.Solver{Store: r.store, Builder: builder.host(), Target: builder.target}
	}
	return solvers[builder]
}

// pin reports whether a solution has locked new versions.
func (n *node) pin(solution store.Solution) (pinned bool) {
	for _, p := range solution.Packages {
		pinned = n.target.Pin(p.Name, p.Version, p.From) || pinned
	}
	return pinned
}

// packages returns what a node's unmet steps add to its transaction.
func (n *node) packages() (wants []steps.Packages) {
	for _, gap := range n.gaps {
		if want, joins := steps.InTransaction(gap.Step); joins {
			wants = append(wants, want)
		}
	}
	return wants
}
