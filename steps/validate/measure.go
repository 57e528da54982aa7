package validate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

const (
	// tcpPayload is what is left of a link's rate after the headers of a 1,500-byte frame.
	tcpPayload = 0.94
	// One TCP stream above about 10 Gbit/s, or on a virtual link, is bound by a core and not by the wire, and its figures scatter.
	tcpStreamMBps          = 1250
	virtualLinkMBps        = 300
	shareOfPeersIfCPUBound = 0.5
	// tcpJitterUs is what interrupts and the scheduler add to a latency over TCP.
	tcpJitterUs = 50
)

// measure is one thing that pairs are judged on.
type measure struct {
	// what names it, and slow is what a node is that falls short in it.
	what, slow string
	symmetric  bool
	take       func(from, to end) (score float64, err error)
	// bar is given no peers, as zero, where there is no like hardware.
	bar func(peers float64) float64
	// show writes a score with its unit, and limit says what the bar is.
	show  func(score float64) string
	limit string
}

// carries is the most that one stream can get of a heat's links.
func (r *run) carries(h heat) float64 {
	if r.rdma {
		return h.ceiling
	}
	return min(tcpPayload*h.ceiling, tcpStreamMBps)
}

// bandwidth has two bars. The rate catches a cluster that is slow all over, and peers catch a node that is only a little slow.
func (r *run) bandwidth(ctx context.Context, h heat) measure {
	return measure{
		what: "osu_bw", slow: "slow", show: megabytes, limit: "least",
		take: func(from, to end) (float64, error) { return r.peak(ctx, h, false, from, to) },
		bar: func(peers float64) float64 {
			share := r.limits.Peers / 100
			if cpuBound := !r.rdma && h.ceiling > tcpStreamMBps || h.ceiling == 0 && (r.rdma || peers > virtualLinkMBps); cpuBound {
				share = min(share, shareOfPeersIfCPUBound)
			}
			return max(r.limits.Fail/100*r.carries(h), share*peers)
		},
	}
}

// peak is a pair's bandwidth with large messages. Where the rate is unknown, a short run finds its order first.
func (r *run) peak(ctx context.Context, h heat, onGPU bool, ends ...end) (float64, error) {
	mbps := r.carries(h)
	if mbps == 0 {
		out, err := r.launch(ctx, r.stream(miB, miB, 6, time.Second), nil, ends...)
		if mbps = out.figure; err != nil {
			return 0, err
		}
	}
	l := r.stream(miB, miB, mbps, time.Second)
	if l.onGPU = onGPU; onGPU {
		l.args = append(l.args, "-d", "cuda", "D", "D")
	}
	out, err := r.launch(ctx, l, nil, ends...)
	return out.figure, err
}

// latency scores a pair by its messages to the microsecond.
func (r *run) latency(ctx context.Context) measure {
	return measure{
		what: "osu_latency", slow: "slow to answer", symmetric: true, limit: "most",
		show: func(score float64) string { return Figure(1/score) + " µs" },
		take: func(from, to end) (float64, error) {
			best := 0.0
			_, err := r.launch(ctx, r.pingPong(), func(_ int, micros float64) { best = max(best, 1/max(micros, 0.01)) }, from, to)
			return best, err
		},
		bar: func(peers float64) float64 {
			return 1 / max(r.limits.Latency/peers, 1/peers+either(r.rdma, 0.0, tcpJitterUs))
		},
	}
}

// onGPUs is a bandwidth that depends on more than the link, so it is only held to its peers'.
func (r *run) onGPUs(what string, symmetric bool, take func(from, to end) (float64, error)) measure {
	return measure{
		what: what, slow: "slow in " + what, symmetric: symmetric, take: take, show: megabytes, limit: "least",
		bar: func(peers float64) float64 { return r.limits.Fail / 100 * peers },
	}
}

// time judges a heat on all that its nodes can run, and returns the judge of its bandwidth.
func (r *run) time(ctx context.Context, h heat) *judge {
	bandwidth := r.judge(ctx, h, r.bandwidth(ctx, h), h.pairs(r.AllPairs))
	group := event.Group{Rail: h.ends[0].Rail, Nodes: hostlist.Fold(names(h.ends[:h.subjects]))}
	group.MedianMBps, group.CeilingMBps, group.LeastMBps = bandwidth.median(), h.ceiling, bandwidth.least
	r.verdict.Rounds += bandwidth.rounds
	r.takeFigures(h, bandwidth)

	if !ableAll(h.ends, "latency") {
		r.note("Latency was not tested: there is no osu_latency beside osu_bw.")
	} else if latency := r.judge(ctx, h, r.latency(ctx), once(len(h.ends))); latency.peers > 0 {
		group.LatencyUs = hundredths(1 / latency.median())
		for i, e := range h.ends[:h.subjects] {
			if best := latency.best(sending(i)); best.score > 0 {
				e.result.LatencyUs = max(e.result.LatencyUs, hundredths(1/best.score))
			}
		}
	}
	if !ableAll(h.ends, "compare") {
		r.note("Data was not validated: that needs OSU 5.9 or later.")
	}
	group.GPUMBps, group.NCCLMBps = r.timeGPUs(ctx, h)
	r.verdict.Groups = append(r.verdict.Groups, group)
	r.attachEvidence(ctx, h)
	return bandwidth
}

func (r *run) timeGPUs(ctx context.Context, h heat) (buffers, nccl float64) {
	gpus := slices.Min(lists.Collect(h.ends, func(e end) int { return len(e.Facts.GPUs) }))
	if gpus == 0 {
		return 0, 0
	}
	if ableAll(h.ends, "cuda") {
		buffers = r.judge(ctx, h, r.onGPUs("osu_bw on GPUs", false, func(from, to end) (float64, error) {
			return r.peak(ctx, h, true, from, to)
		}), ring(len(h.ends))).median()
	} else {
		r.note("GPU buffers were not tested: osu_bw was built without CUDA.")
	}
	// NCCL uses every rail at once, so it runs with the first.
	if r.AllReduce == "" {
		r.note("NCCL was not tested: add nccl-tests to stack.extras.")
	} else if h.ends[0].End == h.ends[0].rails[0] {
		nccl = r.judge(ctx, h, r.onGPUs("NCCL's all-reduce", true, func(from, to end) (float64, error) {
			out, err := r.launch(ctx, r.allReduce(gpus), nil, from, to)
			return out.figure, err
		}), once(len(h.ends))).median()
	}
	return buffers, nccl
}

// sweep covers osu_bw's 23 sizes in bands, since one launch has one count of iterations for them all.
func (r *run) sweep(ctx context.Context, h heat, j *judge) {
	middle := j.median()
	typical := slices.IndexFunc(j.timings, func(t timing) bool { return t.score == middle })
	if middle == 0 || typical < 0 || ctx.Err() != nil {
		return
	}
	from, to := h.ends[j.timings[typical].sender], h.ends[j.timings[typical].receiver]
	r.phase("sweeping message sizes from %s to %s", from.Name, to.Name)
	for _, band := range [][2]int{{1, 8 * kiB}, {16 * kiB, 256 * kiB}, {512 * kiB, 4 * miB}} {
		_, err := r.launch(ctx, r.stream(band[0], band[1], middle, time.Second), func(size int, mbps float64) {
			row := event.Row{Sender: from.Name, Receiver: to.Name, Size: size, MBps: mbps}
			r.verdict.Curve = append(r.verdict.Curve, row)
			r.Emit(row)
		}, from, to)
		if err != nil {
			// The same pair has just worked, so this is a fault of the fabric or the MPI at some size.
			for _, e := range []end{from, to} {
				e.mark(event.Failed, fmt.Sprintf("the sweep from %s to %s failed: %v", from.Name, to.Name, err))
			}
			return
		}
	}
}

func megabytes(mbps float64) string { return Figure(mbps) + " MB/s" }

func hundredths(value float64) float64 { return float64(int64(100*value+0.5)) / 100 }

// Figure writes a measurement with as many digits as mean something.
func Figure(value float64) string {
	switch {
	case value >= 1000:
		return humanize.Comma(int64(value + 0.5))
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}
