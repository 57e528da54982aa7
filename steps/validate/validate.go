// Package validate times the fabric with the real osu_bw, and names the nodes that fall short.
package validate

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/rails"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

// Test is how to time a cluster.
type Test struct {
	steps.Benchmark
	Fabric profiles.Fabric
	// Srun starts a step on the nodes that have a SlurmName.
	Srun string
	// LiftedMemlock is true where hpcsetup has lifted that limit. Force times nodes that have a job.
	LiftedMemlock, AllPairs, Force bool
	Emit                           event.Sink
}

// Node is a machine to time.
type Node struct {
	profiles.Member
	Facts   facts.Node
	Session session.Session
	// Helper is true of one that is only there to be a partner.
	Helper    bool
	SlurmName string
}

// run is a Test under way.
type run struct {
	Test
	began     time.Time
	limits    profiles.Thresholds
	rdma      bool
	nodes     []*node
	mostRails int
	verdict   event.Verdict
	cancelled func() bool
	// lingered counts the launches that had to be ended after their results.
	lingered atomic.Int32
}

// Run climbs the ladder, times every rail of every node as sender and as receiver, and sweeps one pair over every size.
// What it returns means nothing if ctx has ended.
func (t Test) Run(ctx context.Context, nodes []Node) (event.Verdict, map[string]event.Result) {
	r := t.prepare(nodes)
	r.cancelled = func() bool { return ctx.Err() != nil }
	r.phase("checking that MPI can start on %d nodes", len(nodes))
	r.climb(ctx)
	r.checkPorts()
	for _, h := range r.heats() {
		// An earlier heat may have dropped some.
		if h.ends = lists.Where(h.ends, func(e end) bool { return !e.dropped }); len(h.ends) > 1 {
			r.startPairs(ctx, h)
		}
	}
	first := r.endsOn(0)
	r.startAll(ctx, lists.Where(first, func(e end) bool { return viaSlurm(e) }))
	r.startAll(ctx, lists.Where(first, func(e end) bool { return !viaSlurm(e) }))
	heats := r.heats()
	judges := lists.Collect(heats, func(h heat) *judge { return r.time(ctx, h) })
	if len(heats) > 0 {
		r.verdict.Figures = r.verdict.Groups[0].Figures
		r.sweep(ctx, heats[0], judges[0])
	}
	return r.conclude()
}

func (t Test) prepare(nodes []Node) *run {
	r := &run{Test: t, began: time.Now(), limits: t.Fabric.Thresholds.OrDefaults()}
	r.rdma = rails.NeedRDMA(t.Fabric, lists.Collect(lists.Where(nodes, func(n Node) bool { return !n.Helper }), func(n Node) facts.Node { return n.Facts }))
	r.verdict = event.Verdict{MPI: t.MPI, Transport: either(r.rdma, "RDMA", "TCP"), Launcher: either(t.Srun == "", "ssh", "slurm")}
	r.nodes = lists.Collect(nodes, func(n Node) *node {
		// Its address in the cluster was chosen from its links.
		home := slices.IndexFunc(n.Facts.Links, func(l facts.Link) bool { return l.Address.Addr().String() == n.Address })
		return &node{Node: n, home: n.Facts.Links[home]}
	})
	ends, leftOut := rails.Match(lists.Collect(r.nodes, func(n *node) rails.Node { return rails.Node{Node: n.Facts, Home: n.home} }), t.Fabric, r.rdma)
	for i, n := range r.nodes {
		n.rails, r.mostRails = ends[i], max(r.mostRails, len(ends[i]))
	}
	for _, offer := range leftOut {
		if offer.Nodes > 0 {
			r.note(fmt.Sprintf("The port at %s was not tested (%s); fabric.rails can name it.", offer.At, offer.LeftOut))
		}
	}
	if !r.rdma && t.Fabric.Transport != profiles.TCP {
		r.note("No node has an RDMA device, so this is a verdict on TCP.")
	}
	return r
}

// checkPorts fails a node for a rail, and leaves its others to be timed.
func (r *run) checkPorts() {
	for _, n := range r.standing() {
		for _, rail := range n.rails {
			if rail.Fault != "" {
				r.fail(n, &fault{rung: rungPort, words: rail.Fault})
			}
		}
	}
}

func (r *run) standing() []*node {
	return lists.Where(r.nodes, func(n *node) bool { return !n.dropped })
}

// drop takes a node out at the first rung that it fails.
func (r *run) drop(n *node, broken *fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.dropped {
		n.dropped = true
		r.fail(n, broken)
	}
}

func (r *run) fail(n *node, broken *fault) {
	if n.mark(event.Failed, broken.Error()); n.result.Rung == "" {
		n.result.Rung = broken.rung
	}
	if !r.cancelled() {
		r.Emit(event.Fault{Node: n.Name, Rung: broken.rung, Reason: broken.words, Seconds: hundredths(time.Since(r.began).Seconds())})
	}
}

// conclude accepts only the nodes that were judged on every rail.
func (r *run) conclude() (event.Verdict, map[string]event.Result) {
	results := map[string]event.Result{}
	for _, n := range r.nodes {
		switch {
		case n.Helper && n.dropped:
			r.note(n.Name + " could not serve as a partner: " + n.result.Reason)
		case n.result.Status == "" && n.timed < len(n.rails):
			n.mark(event.Untested, "it has no partner, and osu_bw needs two nodes")
		case n.result.Status == "":
			n.result.Status = event.OK
		}
		if n.nameless && n.result.Rung != rungNames {
			n.warn(namelessWords + ", which some MPIs hand to their peers" + namelessRemedy)
		}
		results[n.Name] = n.result
	}
	if judged := len(lists.Where(r.nodes, func(n *node) bool { return n.timed > 0 })); judged == 2 && len(r.nodes) == 2 {
		r.note("With two nodes, a fault can be found, but not which of them has it.")
	} else if judged%2 == 1 && judged > 1 {
		r.note("With an odd count, one node sat out each round, and all had their turn.")
	}
	if count := r.lingered.Load(); count > 0 {
		r.note(fmt.Sprintf("The MPI gave its results and then did not end in %d of its launches. The figures stand, but jobs may hang as they finish.", count))
	}
	return r.verdict, results
}

func (r *run) note(note string) {
	if !slices.Contains(r.verdict.Notes, note) {
		r.verdict.Notes = append(r.verdict.Notes, note)
	}
}

func (r *run) phase(format string, args ...any) {
	if !r.cancelled() {
		r.Emit(event.Phase{Text: fmt.Sprintf(format, args...)})
	}
}
