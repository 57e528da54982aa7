package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

// startPairs climbs the rungs that need MPI: each node launches a short exchange with the next.
func (r *run) startPairs(ctx context.Context, h heat) {
	ends := h.ends
	j := checker(len(ends))
	j.time = func(round []pair, _ bool) []timing {
		timings := trials(ctx, ends, round, func(from, to end) (float64, error) { return 1, r.startPair(ctx, h, from, to) })
		for i, e := range ends {
			if e.isDropped() && !j.forgotten[i] {
				j.forget(i)
			}
		}
		return timings
	}
	j.investigate(ring(len(ends)))
	r.dropDoubted(j, ends)
	for _, t := range j.timings {
		from, to := ends[t.sender], ends[t.receiver]
		switch {
		case t.err == nil || from.isDropped() || to.isDropped():
		case errors.Is(t.err, errCorrupt): // which no later success forgives
			broken := &fault{rung: rungData, words: fmt.Sprintf("from %s to %s, %v", from.Name, to.Name, t.err)}
			r.drop(from.node, broken)
			r.drop(to.node, broken)
		default:
			from.warn(fmt.Sprintf("a launch with %s failed, and later ones did not: %v", to.Name, t.err))
		}
	}
}

// startPair drops a node at once where the cause is plainly its own.
func (r *run) startPair(ctx context.Context, h heat, from, to end) error {
	l := r.exchange(h.ceiling, from.able("compare") && to.able("compare"))
	if from.shielded.Load() || to.shielded.Load() {
		// The launch has the last word, as a site may have opened just the ports that its MPI is set to use.
		l.deadline = 12 * time.Second
	}
	out, err := r.launch(ctx, l, nil, from, to)
	for i, e := range []end{from, to} {
		if kilobytes, notLimited := strconv.Atoi(out.ranks[i].memlock); notLimited == nil && kilobytes*kiB < r.leastMemlock() && out.ranks[i].host == e.Facts.Hostname {
			remedy := "lift memlock in /etc/security/limits.d, as `hpcsetup apply` does, and see that no later file lowers it and that sshd uses PAM"
			if viaSlurm(from, to) {
				remedy = "set LimitMEMLOCK=infinity for slurmd and restart it, and keep MEMLOCK out of PropagateResourceLimits"
			}
			r.drop(e.node, &fault{rung: rungMemlock, words: fmt.Sprintf("a rank there may lock only %s; %s", humanize.IBytes(uint64(kilobytes)*kiB), remedy)})
		}
	}
	if err != nil && ctx.Err() == nil && from.shielded.Load() && len(out.ranks) < 2 {
		r.drop(from.node, &fault{rung: rungReach, words: "other nodes cannot reach its high TCP ports; " + openFirewall})
	}
	return err
}

// leastMemlock is, over TCP, only enough to show that a limit which hpcsetup lifted has reached the rank.
func (r *run) leastMemlock() int {
	if r.rdma {
		return 1 << 30
	}
	return either(r.LiftedMemlock, miB, 0)
}

// startAll launches one rank on every node. Where that fails, it blames the first and those that it cannot reach, or else them all.
func (r *run) startAll(ctx context.Context, ends []end) {
	if len(ends) < 3 {
		return
	}
	r.phase("launching across %d nodes", len(ends))
	out, err := r.launch(ctx, r.gathering(len(ends), ableAll(ends, "barrier")), nil, ends...)
	if err == nil || ctx.Err() != nil {
		return
	}
	var silent, named []end
	for i, e := range ends {
		if i > 0 && out.ranks[i].host == "" {
			silent = append(silent, e)
		}
	}
	for some := range slices.Chunk(silent, 6) {
		refused := make([]bool, len(some))
		each(some, func(i int, to end) { refused[i] = r.checkLogin(ctx, ends[0], to) != nil })
		for i, e := range some {
			if refused[i] {
				named = append(named, e)
			}
		}
	}
	if len(named) == 0 && len(silent) < len(ends)-1 {
		named = silent
	}
	words := "one launch across all nodes fails, though their pairs start"
	if len(named) > 0 {
		words = fmt.Sprintf("one launch across all nodes fails from %s to %s", ends[0].Name, hostlist.Fold(names(named)))
		ends = slices.Concat(ends[:1], named)
	}
	for _, e := range ends {
		r.drop(e.node, &fault{rung: rungAll, words: words + ": " + diagnose(err).words})
	}
}
