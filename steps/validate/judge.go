package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// A timing is slow under a share of the link's data rate, or under a share of what its peers reach.
const (
	shareOfRate  = 0.80
	shareOfPeers = 0.93
	// One TCP stream above about 10 Gbit/s, or on a virtual link, is bound by a core and not by the wire, and its figures scatter.
	tcpStreamMBps          = 1250
	virtualLinkMBps        = 300
	shareOfPeersIfCPUBound = 0.50
)

type timing struct {
	pair
	mbps float64
	err  error
}

// judge decides which nodes are slow. It does no I/O but through time.
type judge struct {
	names []string
	// ceilings are the nodes' data rates in MB/s, or zero where unknown.
	ceilings []float64
	rdma     bool
	time     func(round []pair, retest bool) []timing

	timings []timing
	// byEnd indexes timings by direction and node.
	byEnd [2]map[int][]timing
	// ceiling is that of most nodes, and peers is the median of the ring's timings, which come first.
	ceiling, peers float64
	ringTimings    int
}

func (j *judge) record(timings []timing) {
	j.timings = append(j.timings, timings...)
	for direction := range 2 {
		if j.byEnd[direction] == nil {
			j.byEnd[direction] = map[int][]timing{}
		}
		for _, t := range timings {
			j.byEnd[direction][t.end(direction)] = append(j.byEnd[direction][t.end(direction)], t)
		}
	}
}

func (j *judge) setBar() {
	var figures []float64
	for _, t := range j.timings {
		if t.err == nil {
			figures = append(figures, t.mbps)
		}
	}
	j.peers, j.ringTimings, j.ceiling = median(figures), len(j.timings), median(j.ceilings)
}

// bar is the least that a pair must reach. The rate catches a cluster that is slow all over; peers catch a port that
// trained low, and so claims a low rate.
func (j *judge) bar() float64 {
	if j.cpuBound() {
		return max(shareOfRate*min(j.ceiling, tcpStreamMBps), shareOfPeersIfCPUBound*j.peers)
	}
	return max(shareOfRate*j.ceiling, shareOfPeers*j.peers)
}

func (j *judge) cpuBound() bool {
	return !j.rdma && j.ceiling > tcpStreamMBps || j.ceiling == 0 && (j.rdma || j.peers > virtualLinkMBps)
}

func (j *judge) good(t timing) bool { return t.err == nil && t.mbps >= j.bar() }

// proven is true of a node that has once been good in a direction: a slow link cannot be fast by chance.
func (j *judge) proven(node, direction int) bool {
	return slices.ContainsFunc(j.byEnd[direction][node], j.good)
}

// fairTrials counts a node's timings with partners that cannot be blamed.
func (j *judge) fairTrials(node, direction int) (count int) {
	for _, t := range j.byEnd[direction][node] {
		if j.proven(t.end(1-direction), 1-direction) {
			count++
		}
	}
	return count
}

func (j *judge) between(p pair) []timing {
	return slices.DeleteFunc(slices.Clone(j.byEnd[sending][p.sender]), func(t timing) bool { return t.pair != p })
}

// slowPath is true of two good nodes that have never been good together.
func (j *judge) slowPath(p pair) bool {
	return j.proven(p.sender, sending) && j.proven(p.receiver, receiving) && !slices.ContainsFunc(j.between(p), j.good)
}

func fastest(timings []timing) timing {
	return slices.MaxFunc(timings, func(a, b timing) int { return cmp.Compare(a.mbps, b.mbps) })
}

func (j *judge) result(node int) event.Result {
	result := event.Result{Status: event.OK, SendMBps: fastest(j.byEnd[sending][node]).mbps, RecvMBps: fastest(j.byEnd[receiving][node]).mbps}
	var reasons []string
	blame := func(t timing, slow, failing string) {
		reason := fmt.Sprintf("%s: %s MB/s, where %s is the least accepted", slow, Figure(t.mbps), Figure(j.bar()))
		if t.err != nil {
			result.Status, reason = event.Failed, failing+": "+t.err.Error()
		} else if result.Status == event.OK {
			result.Status = event.Slow
		}
		if !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	for direction, verb := range []string{"sending", "receiving"} {
		timings := j.byEnd[direction][node]
		switch {
		case j.proven(node, direction):
			if i := slices.IndexFunc(timings, func(t timing) bool { return j.slowPath(t.pair) }); i >= 0 {
				path := fmt.Sprintf("the path from %s to %s, though each is good with others", j.names[timings[i].sender], j.names[timings[i].receiver])
				blame(fastest(j.between(timings[i].pair)), "slow on "+path, "MPI fails on "+path)
			}
		case j.fairTrials(node, direction) > 0:
			blame(fastest(timings), "slow when "+verb+", with every partner", "MPI fails with every partner")
		default:
			blame(fastest(timings), "slow when "+verb+", and no partner is good enough to tell whose fault it is", "MPI fails, as on its partners")
		}
	}
	result.Reason = strings.Join(reasons, "; ")
	return result
}

// median is that of the nodes' best figures as senders.
func (j *judge) median() float64 {
	var figures []float64
	for node := range j.names {
		if best := fastest(j.byEnd[sending][node]); best.err == nil {
			figures = append(figures, best.mbps)
		}
	}
	return median(figures)
}

// typical returns a timing that stands for the cluster.
func (j *judge) typical() (timing, bool) {
	middle := j.median()
	i := slices.IndexFunc(j.timings, func(t timing) bool { return t.err == nil && t.mbps == middle })
	return j.timings[max(i, 0)], i >= 0
}

func (j *judge) notes() []string {
	var notes []string
	if j.ceiling == 0 {
		notes = append(notes, "The links' rate is unknown, so nodes were only compared with each other; set fabric.rate to judge them all.")
	}
	recovered := 0
	for _, t := range j.timings[:j.ringTimings] {
		if !j.good(t) && slices.ContainsFunc(j.between(t.pair), j.good) {
			recovered++
		}
	}
	if recovered > 0 {
		notes = append(notes, fmt.Sprintf("%d of %d pairs fell short while all ran at once, and passed when retested: congestion, or busy nodes.", recovered, j.ringTimings))
	}
	return notes
}

// median takes the higher of two middle values, so that one bad node among four does not set the bar.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Figure writes MB/s with as many digits as mean something.
func Figure(mbps float64) string {
	switch {
	case mbps >= 1000:
		return humanize.Comma(int64(mbps + 0.5))
	case mbps >= 10:
		return fmt.Sprintf("%.1f", mbps)
	}
	return fmt.Sprintf("%.2f", mbps)
}
