package engine

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
)

// Script is the shell that Apply would run after Plan, with private keys left out.
func (r *Run) Script() string {
	type group struct {
		script string
		nodes  []string
	}
	var groups []group
	index := map[string]int{}
	for _, n := range r.active() {
		var script strings.Builder
		for _, batch := range n.batches() {
			if reboot, ok := batch.Reboot(); ok {
				script.WriteString(reboot.Apply() + reboot.Go() + "# Then, after the reboot:\n")
			}
			script.WriteString(batch.Script(func(user string) string { return "(the private key of " + user + ")" }))
			if sshd, ok := batch.SSHD(); ok {
				script.WriteString("# Then, over a new login:\n" + sshd.Keep())
			}
		}
		if script.Len() > 0 {
			g := slot(&groups, index, script.String(), group{script: script.String()})
			g.nodes = append(g.nodes, n.name)
		}
	}
	var text strings.Builder
	if len(groups) > 0 {
		text.WriteString("# These functions are defined on every node.\n" + r.store.Library)
	}
	for _, s := range r.supplies {
		if !s.made {
			fmt.Fprintf(&text, "\n# On %s, unprivileged, to make %s:\n%s", s.builder.name, s.Path(), s.Build)
		}
	}
	for _, g := range groups {
		fmt.Fprintf(&text, "\n# On %s, as root:\n%s", hostlist.Fold(g.nodes), g.script)
	}
	return text.String()
}
