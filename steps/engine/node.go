package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

type node struct {
	name     string
	role     steps.Role
	selected bool
	// partner is true of one that is only there for the selected to be timed against.
	partner bool
	conn    *remote.Conn
	facts   facts.Node
	member  profiles.Member
	result  event.Result

	target steps.Target
	// library is the shell that its steps call.
	library string
	removal steps.Removal
	// wanted holds all the node's steps, and gaps those that it lacks.
	wanted      []steps.Step
	gaps        []steps.Gap
	transaction steps.Transaction
	// incoming names the packages of that transaction.
	incoming []string
	notes    []string
	progress *progress
	// release ends its lease, if it has one.
	release func()
}

// usable is true of a node that is connected and that nothing has stopped.
func (n *node) usable() bool {
	return n.conn != nil && slices.Contains([]event.Status{"", event.OK, event.Drift}, n.result.Status)
}

// stop takes a node out of the run, if err is not nil.
func (n *node) stop(err error) {
	switch hold, isHeld := errors.AsType[held](err); {
	case err == nil:
	case isHeld:
		n.result.Status, n.result.Reason = hold.status, hold.reason
	case errors.Is(err, context.Canceled):
		n.result.Status, n.result.Reason = event.Skipped, "interrupted, with no step of its own under way"
	case errors.Is(err, remote.ErrLost):
		n.result.Status, n.result.Reason = event.Unreachable, "the connection was lost; when it is back, the next apply carries on from there"
	default:
		n.result.Status, n.result.Reason = event.Failed, err.Error()
	}
}

// caveat is why a node that has all its steps still is not ok.
func (n *node) caveat() string {
	step, _ := lists.First(n.wanted, func(step steps.Step) bool { return step.Caveat != "" })
	return step.Caveat
}

// qualify takes ok from the nodes that have a caveat.
func (r *Run) qualify() {
	for _, n := range r.active() {
		if n.result.Status == event.OK && n.caveat() != "" {
			n.stop(held{event.Untested, n.caveat()})
		}
	}
}

func (n *node) host() store.Host { return store.Host{Member: n.member, Conn: n.conn} }

func (r *Run) connected() []*node {
	return lists.Where(r.nodes, func(n *node) bool { return n.conn != nil })
}

// active returns the nodes that the run is still working on.
func (r *Run) active() []*node {
	return lists.Where(r.nodes, func(n *node) bool { return n.selected && n.usable() })
}

// each works on all the nodes at once. An error stops its node alone.
func each(nodes []*node, work func(*node) error) {
	var all sync.WaitGroup
	for _, n := range nodes {
		all.Go(func() { n.stop(work(n)) })
	}
	all.Wait()
}

func names(nodes []*node) []string {
	return lists.Collect(nodes, func(n *node) string { return n.name })
}

// held is why a node that has done nothing wrong goes no further.
type held struct {
	status event.Status
	reason string
}

func (h held) Error() string { return h.reason }
