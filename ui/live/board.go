// Package live keeps the state of a running install, and draws it.
package live

import (
	"slices"
	"sync"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Board takes events from any goroutine. The screen reads it a few times a second, however fast they come.
type Board struct {
	mu      sync.Mutex
	phase   string
	nodes   []*node
	named   map[string]*node
	rows    []event.Row
	pairs   int
	pace    pace
	tallies []*tally
	// filter and chosen narrow the list of nodes.
	filter string
	chosen map[string]bool
	// folded holds the failures as they were drawn, for so many nodes and columns.
	folded    []string
	foldedFor [2]int
	// summary is set once the run is over.
	summary *event.Summary
}

// Take is the board's event.Sink.
func (b *Board) Take(e event.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := e.(type) {
	case event.Phase:
		b.phase = e.Text
	case event.Plan:
		b.expect(e)
	case event.Step:
		n := b.node(e.Node)
		if n.step, n.waiting = e.Step, ""; e.Done {
			n.done, n.step = n.done+1, ""
			b.say(n, "done: "+e.Step)
			b.tally(e.Step).done++
		}
	case event.Percent:
		n := b.node(e.Node)
		n.percent, n.waiting = e.Percent, ""
	case event.Waiting:
		b.node(e.Node).waiting = e.For
	case event.Transfer:
		b.node(e.Node).transfer(e)
	case event.Making:
		n := b.node(e.Node)
		if n.making = slices.DeleteFunc(n.making, func(title string) bool { return title == e.Artifact }); !e.Done {
			n.making = append(n.making, e.Artifact)
		}
	case event.Log:
		b.say(b.node(e.Node), e.Line)
	case event.Installed:
		n := b.node(e.Node)
		if n.result = e.Result; e.Reason != "" {
			b.say(n, string(e.Status)+": "+e.Reason)
		}
	case event.Pair:
		sender, receiver := b.node(e.Sender), b.node(e.Receiver)
		sender.send, receiver.recv = max(sender.send, e.MBps), max(receiver.recv, e.MBps)
		b.pairs++
	case event.Row:
		b.rows = append(b.rows, e)
	case event.Fault:
		n := b.node(e.Node)
		n.result.Status, n.result.Reason = event.Failed, e.Rung+": "+e.Reason
		b.say(n, n.result.Reason)
	case event.Summary:
		b.summary, b.foldedFor = &e, [2]int{}
		for name, result := range e.Nodes {
			b.node(name).result = result
		}
	}
}

// Reset lists the nodes in the order to show them, and forgets all else.
func (b *Board) Reset(names []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.phase, b.nodes, b.named, b.rows, b.pairs, b.pace, b.summary = "", nil, nil, nil, 0, pace{}, nil
	b.tallies, b.folded, b.foldedFor = nil, nil, [2]int{}
	for _, name := range names {
		b.node(name)
	}
}

// Phase is what the run is doing.
func (b *Board) Phase() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.phase
}

// Timing reports whether osu_bw has begun to give figures.
func (b *Board) Timing() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.pairs > 0
}

// Len is the number of nodes in the list.
func (b *Board) Len() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.listed())
}

// Name is that of the node at an index of the list, if there is one.
func (b *Board) Name(index int) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if listed := b.listed(); index < len(listed) {
		return listed[index].name
	}
	return ""
}

// Log returns the end of a node's.
func (b *Board) Log(name string) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.node(name).log)
}

func (b *Board) tally(step string) *tally {
	i := slices.IndexFunc(b.tallies, func(t *tally) bool { return t.step == step })
	if i < 0 {
		i, b.tallies = len(b.tallies), append(b.tallies, &tally{step: step})
	}
	return b.tallies[i]
}

func (b *Board) node(name string) *node {
	if b.named[name] == nil {
		if b.named == nil {
			b.named = map[string]*node{}
		}
		b.named[name] = &node{name: name}
		b.nodes = append(b.nodes, b.named[name])
	}
	return b.named[name]
}

func (b *Board) expect(plan event.Plan) {
	for _, blocker := range plan.Blockers {
		for _, name := range blocker.Nodes {
			b.node(name).result = event.Result{Status: event.Failed, Reason: blocker.Reason}
			b.say(b.node(name), blocker.Reason)
		}
	}
	for _, change := range plan.Changes {
		for _, name := range change.Nodes {
			if !change.Removal {
				b.node(name).steps++
				b.tally(change.Step).all++
			}
		}
	}
	for _, artifact := range plan.Artifacts {
		for _, name := range artifact.Nodes {
			n := b.node(name)
			n.hasPackages = n.hasPackages || artifact.Title == "packages"
			if name != artifact.Builder { // its inputs' size stands in for its own, until that is known
				n.transfer(event.Transfer{Artifact: artifact.Title, Total: artifact.Bytes})
			}
		}
	}
}
