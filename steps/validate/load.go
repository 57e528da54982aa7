package validate

import (
	"fmt"
	"path"
	"strconv"
	"time"
)

const (
	kiB = 1 << 10
	miB = 1 << 20

	ncclTitle = "all-reduce"
)

// load is what one launch runs. OSU's benchmarks send every size from first to last, doubling.
type load struct {
	// title is that of its output, or empty where only the ranks' starting counts.
	program, title     string
	args               []string
	first, last        int
	window, iterations int
	onGPU              bool
	deadline           time.Duration
}

func (l load) name() string { return path.Base(l.program) }

// bytes is the least that the sender sends.
func (l load) bytes() int64 { return int64(2*l.last-l.first) * int64(l.window*l.iterations) }

// launching is how long an MPI may take to start and stop.
const launching = 20 * time.Second

// stream sizes osu_bw to last about that long on a link of that many MB/s. The stock sweep takes a quarter of an hour at 100 Mbit/s.
func (r *run) stream(first, last int, mbps float64, span time.Duration) load {
	const stockWindow, mostIterations = 64, 1000
	perMessage := float64(2*last-first) / (mbps * 1e6)
	messages := int(span.Seconds() / perMessage)
	l := load{program: r.OSUBw, title: "Bandwidth", first: first, last: last, window: min(max(messages/3, 2), stockWindow)}
	l.iterations = min(max(messages/l.window-1, 1), mostIterations)
	if last <= 8*kiB {
		l.iterations = min(l.iterations, 100) // small messages are bound by latency, which the rate does not tell
	}
	warmUps := 1 + l.iterations/10
	l.args = []string{"-m", fmt.Sprintf("%d:%d", first, last), "-W", strconv.Itoa(l.window), "-i", strconv.Itoa(l.iterations), "-x", strconv.Itoa(warmUps)}
	// A link at a twentieth of its rate still gives a figure.
	l.deadline = launching + time.Duration(20*perMessage*float64(l.window*(l.iterations+warmUps))*float64(time.Second))
	return l
}

// exchange is a short stream whose every byte is compared, where osu_bw is new enough for that. Comparing is slower than any fabric.
func (r *run) exchange(mbps float64, compares bool) load {
	l := r.stream(miB/2, miB/2, min(max(mbps, 6), 300), 200*time.Millisecond)
	if compares {
		l.args = append(l.args, "-c", "-u", "0")
	}
	return l
}

// pingPong has four rows, of which the best counts: each is a mean, which one preemption spoils.
func (r *run) pingPong() load {
	iterations := either(r.rdma, 200, 12)
	args := []string{"-m", "1:8", "-i", strconv.Itoa(iterations), "-x", strconv.Itoa(iterations / 10)}
	return load{program: r.OSU("pt2pt", "osu_latency"), title: "Latency", first: 1, last: 8, args: args, deadline: 2 * launching}
}

func (r *run) allReduce(gpus int) load {
	return load{program: r.AllReduce, title: ncclTitle, first: 1, last: 1, args: []string{"-b", "256M", "-e", "256M", "-g", strconv.Itoa(gpus)}, deadline: 9 * launching}
}

// gathering has every rank meet every other. Without osu_barrier, it only starts them.
func (r *run) gathering(nodes int, hasBarrier bool) load {
	l := load{program: "true", first: 1, last: 1, deadline: launching + time.Duration(nodes)*time.Second/2}
	if hasBarrier {
		l.program, l.args = r.OSU("collective", "osu_barrier"), []string{"-i", "2", "-x", "1"}
	}
	return l
}
