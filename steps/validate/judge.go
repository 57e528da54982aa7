package validate

import (
	"cmp"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/rails"
)

// anyone stands at the open end of a doubt.
const anyone = -1

// doubt is what has yet to be seen to be good: a node's sending, its receiving, or the path between two.
type doubt pair

func sending(node int) doubt   { return doubt{node, anyone} }
func receiving(node int) doubt { return doubt{anyone, node} }

func (d doubt) isPath() bool { return d.sender != anyone && d.receiver != anyone }

// with fills the open end, and returns what the partner must be good at.
func (d doubt) with(partner int) (pair, doubt) {
	if d.sender == anyone {
		return pair{partner, d.receiver}, sending(partner)
	}
	return pair{d.sender, partner}, receiving(partner)
}

// timing is one trial of a pair. A higher score is better.
type timing struct {
	pair
	score float64
	err   error
	// alone is true of a retest that had the fabric to itself.
	retest, alone bool
}

// judge decides which nodes and paths fall short. It does no I/O but through time.
type judge struct {
	// Those from subjects up to nodes are only partners.
	subjects, nodes int
	// bar is the least score that is good, given the median of like hardware.
	bar func(peers float64) float64
	// A symmetric score counts for both directions. Checks are good or not whatever else is going on, so they all run at once.
	symmetric, check bool
	time             func(round []pair, retest bool) []timing

	timings   []timing
	of        map[doubt][]timing
	forgotten map[int]bool
	peers     float64
	least     float64
	rounds    int
}

// run times a round, and counts the pairs that were good.
func (j *judge) run(round []pair, retest bool) int {
	timings := j.time(round, retest)
	j.rounds++
	if j.of == nil {
		j.of = map[doubt][]timing{}
	}
	for _, t := range timings {
		if t.retest, t.alone = retest, retest && len(round) == 1; !j.forgotten[t.sender] && !j.forgotten[t.receiver] {
			j.timings = append(j.timings, t)
			j.index(t)
		}
	}
	// Where there are partners that are known to be good, they set the standard.
	var figures []float64
	for node := range j.nodes {
		if best := j.best(sending(node)); best.score > 0 && (node >= j.subjects || j.nodes-j.subjects < 2) {
			figures = append(figures, best.score)
		}
	}
	j.peers = rails.Median(figures)
	j.least = j.bar(j.peers)
	return len(lists.Where(timings, j.good))
}

func (j *judge) index(t timing) {
	for _, d := range []doubt{sending(t.sender), receiving(t.receiver), doubt(t.pair)} {
		j.of[d] = append(j.of[d], t)
	}
	if t.pair = t.reversed(); j.symmetric {
		for _, d := range []doubt{sending(t.sender), receiving(t.receiver), doubt(t.pair)} {
			j.of[d] = append(j.of[d], t)
		}
	}
}

// forget takes out a node whose fault is known, so that its partners are not held to what they did with it.
func (j *judge) forget(node int) {
	if j.forgotten == nil {
		j.forgotten = map[int]bool{}
	}
	j.forgotten[node] = true
	j.timings = slices.DeleteFunc(j.timings, func(t timing) bool { return t.sender == node || t.receiver == node })
	clear(j.of)
	for _, t := range j.timings {
		j.index(t)
	}
}

func (j *judge) good(t timing) bool { return t.err == nil && t.score >= j.least }

// proven is true of what has once been good: a slow link cannot be fast by chance.
func (j *judge) proven(d doubt) bool { return slices.ContainsFunc(j.of[d], j.good) }

// fair reports whether a doubt has been tried with a partner that cannot be blamed.
func (j *judge) fair(d doubt) bool {
	return d.isPath() || slices.ContainsFunc(j.of[d], func(t timing) bool {
		if d.sender == anyone {
			return j.proven(sending(t.sender))
		}
		return j.proven(receiving(t.receiver))
	})
}

func (j *judge) best(d doubt) timing {
	if len(j.of[d]) == 0 {
		return timing{}
	}
	return slices.MaxFunc(j.of[d], func(a, b timing) int { return cmp.Compare(a.score, b.score) })
}

// doubts returns the subjects' directions that have never been good, and their paths between ends that have.
func (j *judge) doubts() (all []doubt) {
	for node := range j.subjects {
		if j.forgotten[node] {
			continue
		}
		if !j.proven(sending(node)) {
			all = append(all, sending(node))
		}
		if !j.symmetric && !j.proven(receiving(node)) {
			all = append(all, receiving(node))
		}
	}
	seen := map[doubt]bool{}
	for _, t := range j.timings {
		path := doubt(t.pair)
		if !j.good(t) && !seen[path] && min(t.sender, t.receiver) < j.subjects && !j.proven(path) && j.proven(sending(t.sender)) && j.proven(receiving(t.receiver)) {
			all, seen[path] = append(all, path), true
		}
	}
	return all
}

// recovered returns the first timings that fell short, of pairs that have since been cleared.
func (j *judge) recovered() []timing {
	return lists.Where(j.timings, func(t timing) bool { return !t.retest && !j.good(t) && j.proven(doubt(t.pair)) })
}
