// Package validate times the fabric with the real osu_bw, and names the nodes that fall short.
package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Test is how to time a cluster.
type Test struct {
	steps.Benchmark
	// Library is the nodes' steps.Library, and Account is who runs MPI.
	Library, Account string
	Fabric           profiles.Fabric
	Emit             event.Sink
}

// Node is a machine to time.
type Node struct {
	profiles.Member
	Facts facts.Node
	Conn  *remote.Conn
}

// rail is the one link of a node that is timed.
type rail struct {
	Node
	link facts.Link
	// port is set when the transport is RDMA.
	port *facts.Port
	// rate is what the link should carry, if that is known.
	rate profiles.Rate
}

// Run times every node as sender and as receiver, then sweeps one pair over every message size.
func (t Test) Run(ctx context.Context, nodes []Node) (event.Verdict, map[string]event.Result) {
	rdma := t.Fabric.Transport == profiles.RDMA || t.Fabric.Transport != profiles.TCP &&
		slices.ContainsFunc(nodes, func(n Node) bool { return len(n.Facts.Adapters) > 0 || len(n.Facts.Ports) > 0 })
	verdict := event.Verdict{MPI: t.MPI, Transport: "TCP"}
	if rdma {
		verdict.Transport = "RDMA"
	}
	results := map[string]event.Result{}
	var rails []rail
	for _, node := range nodes {
		if r := t.railOf(node, rdma); rdma && r.port == nil {
			results[node.Name] = event.Result{Status: event.Failed, Reason: "it has no active RDMA port; check its adapter, cable and subnet manager, or set fabric.transport to tcp"}
		} else {
			rails = append(rails, r)
			results[node.Name] = event.Result{Status: event.Untested, Reason: "it has no partner, and osu_bw needs two nodes"}
		}
	}
	if len(rails) < 2 {
		return verdict, results
	}

	j := judge{rdma: rdma, time: t.timer(ctx, rails)}
	for _, r := range rails {
		j.names, j.ceilings = append(j.names, r.Name), append(j.ceilings, r.rate.MBps())
	}
	j.investigate()
	for i, r := range rails {
		results[r.Name] = j.result(i)
	}
	verdict.MedianMBps, verdict.CeilingMBps, verdict.Notes = j.median(), j.ceiling, j.notes()
	if typical, ok := j.typical(); ok && ctx.Err() == nil {
		sender, receiver := rails[typical.sender], rails[typical.receiver]
		t.Emit(event.Phase{Text: fmt.Sprintf("sweeping message sizes from %s to %s", sender.Name, receiver.Name)})
		if err := t.sweep(ctx, sender, receiver, typical.mbps); err != nil {
			// The same pair has just worked, so this is a fault of the fabric or the MPI at some size.
			for _, r := range []rail{sender, receiver} {
				result := results[r.Name]
				result.Status, result.Reason = event.Failed, fmt.Sprintf("the sweep from %s to %s failed: %v", sender.Name, receiver.Name, err)
				results[r.Name] = result
			}
		}
	}
	return verdict, results
}

func (t Test) railOf(node Node, rdma bool) rail {
	r := rail{Node: node}
	if i := slices.IndexFunc(node.Facts.Links, func(l facts.Link) bool { return l.Address.Addr().String() == node.Address }); i >= 0 {
		r.link = node.Facts.Links[i]
	}
	own := r.link.Rate
	active := slices.DeleteFunc(slices.Clone(node.Facts.Ports), func(p facts.Port) bool { return !p.Active() })
	if rdma && len(active) > 0 {
		fastest := slices.MaxFunc(active, func(a, b facts.Port) int { return cmp.Compare(a.Rate, b.Rate) })
		r.port, own = &fastest, fastest.Rate
	}
	asked, _ := profiles.ParseRate(t.Fabric.Rate) // the profile's Check vouches for it
	r.rate = cmp.Or(asked, profiles.Rate(own))
	return r
}

// timer returns the function that times a round of disjoint pairs, all at once.
func (t Test) timer(ctx context.Context, rails []rail) func([]pair, bool) []timing {
	return func(round []pair, retest bool) []timing {
		verb := "timing"
		if retest {
			verb = "retesting"
		}
		t.Emit(event.Phase{Text: fmt.Sprintf("%s %d of %d nodes with osu_bw", verb, 2*len(round), len(rails))})
		timings := make([]timing, len(round))
		var all sync.WaitGroup
		for i, p := range round {
			all.Go(func() {
				sender, receiver := rails[p.sender], rails[p.receiver]
				mbps, err := t.peak(ctx, sender, receiver)
				timings[i] = timing{pair: p, mbps: mbps, err: err}
				report := event.Pair{Sender: sender.Name, Receiver: receiver.Name, MBps: mbps, Retest: retest}
				if err != nil {
					report.Error = err.Error()
				}
				if ctx.Err() == nil {
					t.Emit(report)
				}
			})
		}
		all.Wait()
		return timings
	}
}
