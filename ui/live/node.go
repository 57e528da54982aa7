package live

import (
	"github.com/hpcsetup/hpcsetup/steps/event"
)

type node struct {
	name string
	// steps counts those of the plan, and done those that are finished.
	steps, done   int
	step, waiting string
	// hasPackages is true of a node with a package transaction, which has come to percent.
	hasPackages bool
	percent     int
	transfers   []event.Transfer
	making      []string
	result      event.Result
	log         []string
	send, recv  float64
}

// say keeps the end of a node's log, and less of it in a large cluster. The node has the rest.
func (b *Board) say(n *node, line string) {
	const longest = 300
	kept := min(200, max(40, 40_000/len(b.nodes)))
	if len(line) > longest {
		line = string([]rune(line[:longest]))
	}
	n.log = append(n.log[max(0, len(n.log)+1-kept):], line)
}

func (n *node) transfer(e event.Transfer) {
	for i, t := range n.transfers {
		// A builder gathers "packages" once for each kind of node.
		if t.Artifact == e.Artifact && t.Inputs == e.Inputs && (!t.Inputs || t.Bytes < t.Total) {
			n.transfers[i] = e
			return
		}
	}
	n.transfers = append(n.transfers, e)
}

// work is how much a node has done, and has in all, in rough seconds.
func (n *node) work() (done, total float64) {
	const perStep, perTransaction, bytesPerSecond = 0.3, 10, 12e6
	done, total = perStep*float64(n.done), perStep*float64(n.steps)
	if n.hasPackages {
		done, total = done+perTransaction*float64(n.percent)/100, total+perTransaction
	}
	for _, t := range n.transfers {
		if !t.Inputs {
			done, total = done+float64(t.Bytes)/bytesPerSecond, total+float64(t.Total)/bytesPerSecond
		}
	}
	if n.result.Status != "" {
		return total, total
	}
	return done, total
}
