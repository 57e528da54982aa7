package text

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

// StatusStyle colours a status.
func StatusStyle(status event.Status) lipgloss.Style {
	switch status {
	case event.OK:
		return Good
	case event.Failed, event.Unreachable, event.Slow:
		return Bad
	default:
		return Warn
	}
}

// Verdict is the headline of a validation, then every node that is not ok.
func Verdict(summary event.Summary, width int) []string {
	v := summary.Verdict
	if v == nil {
		return Problems(summary, width)
	}
	style := Good
	if v.Accepted < v.Of {
		style = Bad
	}
	parts := []string{style.Bold(true).Render(fmt.Sprintf("%d of %s accepted", v.Accepted, Count(v.Of, "node")))}
	if v.MedianMBps > 0 {
		median := "median " + validate.Figure(v.MedianMBps) + " MB/s"
		if v.CeilingMBps > 0 {
			median += fmt.Sprintf(" (%.0f%% of %s)", 100*v.MedianMBps/v.CeilingMBps, profiles.Rate(v.CeilingMBps*8e6))
		}
		parts = append(parts, median, v.MPI+" over "+v.Transport)
	}
	lines := []string{strings.Join(parts, "    ")}
	if width > 0 && lipgloss.Width(lines[0]) > width && len(parts) == 3 {
		lines = []string{strings.Join(parts[:2], "    "), parts[2]}
	}
	lines = append(lines, Problems(summary, width)...)
	for _, note := range v.Notes {
		lines = append(lines, Hang("", Faint.Render(note), width)...)
	}
	return lines
}

// Problems folds nodes with the same trouble into one line, and gives drift item by item.
func Problems(summary event.Summary, width int) []string {
	type problem struct {
		node, text string
		status     event.Status
	}
	var problems []problem
	for _, name := range summary.Order {
		result := summary.Nodes[name]
		for _, item := range result.Drift {
			problems = append(problems, problem{name, item.Step + ": " + item.Reason, result.Status})
		}
		if result.Status != event.OK && len(result.Drift) == 0 {
			problems = append(problems, problem{name, result.Reason, result.Status})
		}
	}
	var lines []string
	for _, group := range groupBy(problems, func(p problem) string { return string(p.status) + p.text }) {
		var nodes []string
		for _, p := range group.items {
			nodes = append(nodes, p.node)
		}
		first := group.items[0]
		words := first.text
		if !strings.HasPrefix(words, string(first.status)) {
			words = string(first.status) + ": " + words
		}
		lines = append(lines, Hang(StatusStyle(first.status).Bold(true).Render(hostlist.Fold(nodes))+"  ", words, width)...)
	}
	return lines
}

// Applied says what an apply changed.
func Applied(summary event.Summary) string {
	steps, nodes := 0, 0
	for _, result := range summary.Nodes {
		steps, nodes = steps+result.Changed, nodes+min(result.Changed, 1)
	}
	if steps == 0 {
		return "Nothing changed" + took(summary)
	}
	return fmt.Sprintf("Applied %s on %s%s", Count(steps, "step"), Count(nodes, "node"), took(summary))
}

// Checked says how many nodes match.
func Checked(summary event.Summary) string {
	matching := 0
	for _, result := range summary.Nodes {
		if result.Status == event.OK {
			matching++
		}
	}
	return fmt.Sprintf("%d of %s as the profile says%s", matching, Count(len(summary.Nodes), "node"), took(summary))
}

func took(summary event.Summary) string {
	return " (" + Duration(time.Duration(summary.Seconds*float64(time.Second))) + ")."
}

// Machines describes the nodes that answered, with those that are alike on one line.
func Machines(names []string, nodes []facts.Node, width int) []string {
	indexes := make([]int, len(nodes))
	for i := range indexes {
		indexes[i] = i
	}
	var lines []string
	for _, group := range groupBy(indexes, func(i int) string {
		n := nodes[i]
		return fmt.Sprintf("%s on %s, %s, %s, %s", n.OS, n.Arch, Count(n.CPUs, "CPU"), Count(len(n.GPUs), "GPU"), Count(max(len(n.Adapters), len(n.Ports)), "RDMA adapter"))
	}) {
		var alike []string
		for _, i := range group.items {
			alike = append(alike, names[i])
		}
		lines = append(lines, Hang(Good.Bold(true).Render(hostlist.Fold(alike))+"  ", group.key, width)...)
	}
	return lines
}
