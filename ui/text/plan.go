package text

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Plan lists blockers, then changes by the nodes that get them, then downloads.
func Plan(plan event.Plan, width int) []string {
	var lines []string
	section := func(title string) {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, Hang("", title, width)...)
	}
	if len(plan.Stack) > 0 {
		section(Bold.Render(strings.Join(plan.Stack, " · ")))
	}
	if len(plan.Upgrades) > 0 {
		section(Bold.Render("Versions") + " (one node goes first; an old prefix stays, and is the default until you apply with --switch)")
	}
	for _, upgrade := range plan.Upgrades {
		lines = append(lines, "  "+Bad.Render("- "+upgrade.Component+": "+upgrade.From), "  "+Good.Render("+ "+upgrade.Component+": "+upgrade.To))
	}
	list := func(title string, style lipgloss.Style, items []event.Blocker) {
		if len(items) > 0 {
			section(title)
		}
		for _, item := range items {
			lines = append(lines, Hang("  "+style.Render(hostlist.Fold(item.Nodes))+"  ", item.Reason, width)...)
		}
	}
	list(Bad.Bold(true).Render("Blocked")+" (nothing will be changed there)", Bad, plan.Blockers)
	list(Warn.Bold(true).Render("To know"), Warn, plan.Notes)
	for _, group := range groupBy(plan.Changes, func(c event.Change) string { return hostlist.Fold(c.Nodes) }) {
		section(Bold.Render("On " + group.key))
		for _, change := range group.items {
			sign := Good.Render("+")
			if change.Removal {
				sign = Bad.Render("-")
			}
			lines = append(lines, Hang("  "+sign+" ", change.Title, width)...)
		}
	}
	if len(plan.Artifacts) > 0 {
		section(Bold.Render("Downloads") + " (each once, then passed from node to node)")
	}
	for _, artifact := range plan.Artifacts {
		detail := Count(len(artifact.Files), "file")
		if artifact.Bytes > 0 {
			detail += ", " + Bytes(artifact.Bytes)
		}
		if detail += ", prepared on " + artifact.Builder; artifact.Made {
			detail = "already on " + artifact.Builder
		}
		lines = append(lines, Hang("  "+Accent.Render("↓")+" ", fmt.Sprintf("%s for %s: %s", artifact.Title, hostlist.Fold(artifact.Nodes), detail), width)...)
	}
	if len(plan.Reboots) > 0 {
		lines = append(append(lines, ""), Reboots(plan.Reboots, width)...)
	}
	if len(plan.Unverified) > 0 {
		lines = append(append(lines, ""), Unverified(plan.Unverified, width)...)
	}
	return lines
}

// Reboots lists nodes for one decision.
func Reboots(nodes []string, width int) []string {
	return append(Hang("", Warn.Bold(true).Render("Reboots")+" (these need your consent; one node goes first, and the head and jump hosts last)", width),
		Hang("  "+Warn.Render("↻")+" ", hostlist.Fold(nodes), width)...)
}

// Unverified lists downloads for one decision.
func Unverified(files []event.Unverified, width int) []string {
	lines := Hang("", Warn.Bold(true).Render("No published digest")+" (these need your consent once; the lock then holds them to these bytes)", width)
	for _, file := range files {
		lines = append(append(lines, Hang("  "+Warn.Render("?")+" ", file.URL, width)...), "    "+Faint.Render(file.SHA256))
	}
	return lines
}

// HostKeys lists keys for one decision.
func HostKeys(keys []*remote.UnknownHostKey) []string {
	longest := len(slices.MaxFunc(keys, func(a, b *remote.UnknownHostKey) int { return len(a.Host) - len(b.Host) }).Host)
	lines := []string{
		Bold.Render(Count(len(keys), "host") + " not seen before"),
		"Compare each with its console: ssh-keygen -lf /etc/ssh/ssh_host_*_key.pub",
		"Trusting adds them to " + keys[0].File, "",
	}
	for _, key := range keys {
		lines = append(lines, fmt.Sprintf("%-*s  %s  %s", longest, key.Host, key.Fingerprint, Faint.Render(strings.TrimPrefix(key.Type, "ssh-"))))
	}
	return lines
}

type group[T any] struct {
	key   string
	items []T
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](items []T, key func(T) string) []group[T] {
	var groups []group[T]
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, group[T]{key: k})
		}
		groups[index[k]].items = append(groups[index[k]].items, item)
	}
	return groups
}
