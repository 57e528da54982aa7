package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/probe"
)

// applyJob names the job that changes a node. Only one runs at a time.
const applyJob = "apply"

// answerTimeout keeps a node that hangs, as on a dead mount, from holding up the rest.
const answerTimeout = 5 * time.Minute

var errNoAnswer = errors.New("it logs in but does not answer; look for a hung mount or a start-up file that waits")

// Probe logs in to every node and learns what it is. A node that cannot be reached drops out with its reason.
func (r *Run) Probe(ctx context.Context) error {
	defer r.stage("connecting")()
	r.phase("connecting to %s", hostlist.Fold(names(r.nodes)))
	// Trusting a jump host's key brings the keys of the hosts behind it into view, so this may take several rounds.
	for waiting := r.nodes; len(waiting) > 0; {
		var mu sync.Mutex
		var unknown []*remote.UnknownHostKey
		var again []*node
		each(waiting, func(n *node) error {
			err := r.connect(ctx, n)
			if key, ok := errors.AsType[*remote.UnknownHostKey](err); ok {
				mu.Lock()
				defer mu.Unlock()
				unknown, again = append(unknown, key), append(again, n)
			}
			if n.result = (event.Result{}); err != nil && ctx.Err() == nil {
				n.result = event.Result{Status: event.Unreachable, Reason: err.Error()}
				if _, tooNew := errors.AsType[*profiles.Error](err); tooNew {
					n.result.Status = event.Failed
				}
			}
			return nil
		})
		slices.SortFunc(unknown, func(a, b *remote.UnknownHostKey) int { return strings.Compare(a.Host, b.Host) })
		unknown = slices.CompactFunc(unknown, func(a, b *remote.UnknownHostKey) bool { return a.Host == b.Host && a.Fingerprint == b.Fingerprint })
		if len(unknown) == 0 || r.Operator == nil || !r.Operator.Trust(ctx, unknown) {
			break
		}
		if err := r.pool.Trust(unknown); err != nil {
			return err
		}
		waiting = again
	}
	return ctx.Err()
}

// connect waits for a node that an earlier run left rebooting, or changing.
func (r *Run) connect(ctx context.Context, n *node) (err error) {
	if away, found := r.absent(n); found {
		r.phase("%s was told to reboot at %s; waiting for it", n.name, away.Since.Format(time.TimeOnly))
		err = r.awaitReturn(ctx, n, away)
	} else {
		err = r.login(ctx, n)
	}
	if err == nil && n.facts.Job != "" && n.selected {
		r.phase("%s is still running the job of %s; following it", n.name, n.facts.Job)
		if err = n.conn.AwaitJob(ctx, applyJob, func(line string) { r.Emit(event.Log{Node: n.name, Line: line}) }); err == nil {
			err = r.learn(ctx, n, n.conn)
		}
	}
	if err != nil && n.conn != nil {
		n.conn.Close()
		n.conn = nil
	}
	return err
}

func (r *Run) login(ctx context.Context, n *node) error {
	conn, err := r.pool.Dial(ctx, r.profile.Destination(n.name))
	if err != nil {
		return err
	}
	if err := r.learn(ctx, n, conn); err != nil {
		conn.Close()
		return err
	}
	n.conn = conn
	return nil
}

func (r *Run) learn(ctx context.Context, n *node, conn *remote.Conn) error {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
	defer cancel()
	learned, err := probe.Run(ctx, conn, r.profile.Prefix())
	if err != nil {
		return err
	}
	if n.facts = learned; !n.role.IsCompute {
		// A head's display card is for its screen, and must not decide the cluster's CUDA.
		n.facts.GPUs = slices.DeleteFunc(n.facts.GPUs, func(gpu facts.Device) bool { return gpu.Display })
	}
	return nil
}
