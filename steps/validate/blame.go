package validate

import (
	"context"
	"fmt"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/rails"
)

// judge times a heat in one measure, and marks the nodes that fall short.
func (r *run) judge(ctx context.Context, h heat, m measure, pairs []pair) *judge {
	j := &judge{subjects: h.subjects, nodes: len(h.ends), symmetric: m.symmetric}
	j.bar = func(peers float64) float64 { return m.bar(either(h.alike, peers, 0)) }
	j.time = func(round []pair, retest bool) []timing {
		r.phase("%s %d of %d nodes with %s%s", either(retest, "retesting", "timing"), 2*len(round), len(h.ends), m.what, r.on(h.ends[0], " on %s"))
		return trials(ctx, h.ends, round, func(from, to end) (float64, error) {
			score, err := m.take(from, to)
			if m.what == "osu_bw" && ctx.Err() == nil {
				r.Emit(event.Pair{Sender: from.Name, Receiver: to.Name, Rail: from.Rail, MBps: either(err == nil, score, 0), Error: words(err), Retest: retest})
			}
			return score, err
		})
	}
	j.investigate(pairs)
	for _, d := range j.doubts() {
		status, reason := j.charge(d, m, names(h.ends))
		for _, e := range d.nodes(h.ends) {
			e.mark(status, r.on(e, "on %s, ")+reason)
		}
	}
	for _, t := range j.timings {
		if from := h.ends[t.sender]; t.err != nil && j.proven(sending(t.sender)) && j.proven(receiving(t.receiver)) && j.proven(doubt(t.pair)) {
			from.warn(fmt.Sprintf("a launch with %s failed, and later ones did not: %v", h.ends[t.receiver].Name, t.err))
		}
	}
	return j
}

// on names a node's rail, where it has several.
func (r *run) on(e end, format string) string {
	if r.mostRails == 1 {
		return ""
	}
	return fmt.Sprintf(format, e.Label())
}

// charge words a doubt that retests did not clear.
func (j *judge) charge(d doubt, m measure, names []string) (event.Status, string) {
	best, how := j.best(d), ", with every partner"
	switch {
	case d.isPath():
		how = fmt.Sprintf(" on the path from %s to %s, though each is good with others", names[d.sender], names[d.receiver])
	case !j.fair(d) && best.err == nil:
		return event.Slow, fmt.Sprintf("%s, as are its partners, so none can tell whose fault it is: none reaches %s", m.slow, m.show(j.least))
	case !j.fair(d):
		how = ", as on its partners"
	case d.receiver == anyone && !m.symmetric && best.err == nil:
		how = " when sending" + how
	case !m.symmetric && best.err == nil:
		how = " when receiving" + how
	}
	if best.err != nil {
		return event.Failed, fmt.Sprintf("MPI fails%s: %v", how, best.err)
	}
	return event.Slow, fmt.Sprintf("%s%s: %s, where %s is the %s accepted", m.slow, how, m.show(best.score), m.show(j.least), m.limit)
}

// median is that of the subjects' best scores as senders.
func (j *judge) median() float64 {
	var scores []float64
	for node := range j.subjects {
		if best := j.best(sending(node)); best.score > 0 {
			scores = append(scores, best.score)
		}
	}
	return rails.Median(scores)
}

// takeFigures gives each subject its bandwidth, and says what limits or colours the judgement of it.
func (r *run) takeFigures(h heat, j *judge) {
	for i, e := range h.ends {
		send, receive := j.best(sending(i)).score, j.best(receiving(i)).score
		proven := j.proven(sending(i)) && j.proven(receiving(i))
		if i >= h.subjects {
			if e.Helper && !proven && len(h.ends)-h.subjects > 1 {
				r.note(e.Name + " was meant to be a good partner, and fell short itself.")
			}
			continue
		}
		if e.timed++; e.timed == 1 {
			e.result.SendMBps, e.result.RecvMBps = send, receive
		}
		e.result.SendMBps, e.result.RecvMBps = min(e.result.SendMBps, send), min(e.result.RecvMBps, receive)
		if level := r.limits.Warn / 100 * r.carries(h); proven && min(send, receive) < level {
			e.warn(fmt.Sprintf("%sit is under %s, which is %.4g%% of what its link can carry", r.on(e, "on %s, "), megabytes(level), r.limits.Warn))
		}
	}
	if h.ceiling == 0 {
		r.note("The links' rate is unknown, so nodes were only compared with each other; set fabric.rate to judge them all.")
	} else if j.median() > 1.05*h.ceiling {
		r.note("The links are faster than the rate that they were held to; check fabric.rate.")
	}
	if !h.alike {
		r.note(h.ends[0].Name + " has no peer of like hardware, so it was only held to the rate that it shares with its partners.")
	}
	if crowded := lists.Where(j.recovered(), func(t timing) bool { return t.err == nil }); len(crowded) > 0 {
		r.note(fmt.Sprintf("Congestion, or busy nodes: %d of %d pairs fell short while many ran at once, and passed among fewer.", len(crowded), len(h.pairs(r.AllPairs))))
	}
}
