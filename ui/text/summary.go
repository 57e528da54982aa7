package text

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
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

// Reason is why a node is not ok, with how it differs from its peers.
func Reason(result event.Result) string {
	return strings.Join(append([]string{result.Reason}, result.Differs...), "; ")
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
			problems = append(problems, problem{name, Reason(result), result.Status})
		}
	}
	for _, name := range summary.Order {
		for _, warning := range summary.Nodes[name].Warnings {
			problems = append(problems, problem{name, warning, "warning"})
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

// Removed says from how many nodes.
func Removed(summary event.Summary) string {
	nodes := 0
	for _, result := range summary.Nodes {
		if result.Changed > 0 && result.Status == event.OK {
			nodes++
		}
	}
	return "Removed hpcsetup's changes from " + Count(nodes, "node") + took(summary)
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

// took gives a run's time, and the stages that had a tenth of a second of it.
func took(summary event.Summary) string {
	words := func(seconds float64) string { return Duration(time.Duration(seconds * float64(time.Second))) }
	var stages []string
	for _, span := range summary.Spent {
		if span.Seconds >= 0.1 {
			stages = append(stages, span.Stage+" "+words(span.Seconds))
		}
	}
	return " (" + strings.TrimSuffix(words(summary.Seconds)+": "+strings.Join(stages, ", "), ": ") + ")."
}

// Validated says how long that took.
func Validated(summary event.Summary) string {
	rounds := 0
	if summary.Verdict != nil {
		rounds = summary.Verdict.Rounds
	}
	return "Ran " + Count(rounds, "round") + " of osu_bw" + took(summary)
}
