package validate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/rails"
)

var errHung = errors.New("it does not answer; look for a hung mount or name service")

// node is what a run has learned of a Node.
type node struct {
	Node
	// home is the link of its address in the cluster.
	home  facts.Link
	rails []rails.End
	// can lists what its benchmarks can do.
	can []string
	// A nameless node does not know its own address, and a shielded one has a firewall. Either may be harmless.
	nameless bool
	shielded atomic.Bool
	// timed counts the rails that it was judged on.
	timed int

	mu      sync.Mutex
	dropped bool
	result  event.Result
}

func (n *node) able(skill string) bool { return slices.Contains(n.can, skill) }

func ableAll(ends []end, skill string) bool {
	return !slices.ContainsFunc(ends, func(e end) bool { return !e.able(skill) })
}

func (n *node) isDropped() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.dropped
}

// mark adds to why a node is not accepted.
func (n *node) mark(status event.Status, reason string) {
	if n.result.Status != event.Failed {
		n.result.Status = status
	}
	if !strings.Contains(n.result.Reason, reason) {
		n.result.Reason = strings.TrimPrefix(n.result.Reason+"; "+reason, "; ")
	}
}

func (n *node) warn(warning string) {
	if !slices.Contains(n.result.Warnings, warning) {
		n.result.Warnings = append(n.result.Warnings, warning)
	}
}

// trials runs a round's pairs at once. Once ctx has ended it starts none.
func trials(ctx context.Context, ends []end, round []pair, take func(from, to end) (float64, error)) []timing {
	timings := make([]timing, len(round))
	each(round, func(i int, p pair) {
		timings[i] = timing{pair: p, err: ctx.Err()}
		if ctx.Err() == nil {
			if score, err := take(ends[p.sender], ends[p.receiver]); err == nil {
				timings[i].score = score
			} else {
				timings[i].err = err
			}
		}
	})
	return timings
}

func names(ends []end) []string { return lists.Collect(ends, func(e end) string { return e.Name }) }

func words(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
