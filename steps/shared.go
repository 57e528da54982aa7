package steps

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// findShares returns the file systems under the prefix that only the head may write to: those that several nodes have,
// and those on the network, which the head may be serving from its own disk.
func findShares(seen []Seen, head string) map[string]bool {
	count, headHas := map[string]int{}, ""
	for _, node := range seen {
		if count[node.Site.Share]++; node.Name == head {
			headHas = node.Site.Share
		}
	}
	shares := map[string]bool{}
	for share, nodes := range count {
		shares[share] = share != "" && nodes > 1 || strings.HasPrefix(share, "network") && headHas == ""
	}
	return shares
}

func (t Target) sharesPrefix() bool { return !t.IsHead && t.shares[t.node.Site.Share] }

// byHead turns a step that writes to a share into one that waits for the head's, and sees its result.
func byHead(step Step, check, file, then string) Step {
	step.Title, step.AwaitsHead, step.Requires = step.Title+" (shared, so the head writes it)", []string{step.Name}, ""
	step.Want = Script{Test: check, Do: shell.Line("await_shared", file) + check + then}
	return step
}

// fromShare waits for the head to install packages into a directory that the node mounts.
func (t Target) fromShare(p part) Step {
	sharing := lists.Where(t.parts, func(other part) bool { return other.Shared != "" })
	seen := shell.Line("check_shared", p.Shared, p.dir)
	return Step{
		Name: p.Component, Title: fmt.Sprintf("use the head's %s in the shared %s", p.Label(), p.Shared), AwaitsHead: stepsOf(sharing...),
		Want: Script{Test: seen, Do: shell.Line("await_shared", p.dir)}, Requires: shell.Line("require_shared", p.Shared),
	}
}
