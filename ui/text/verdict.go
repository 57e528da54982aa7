package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

// Headline is a verdict in up to three parts: how many nodes were accepted, their median, and what carried it.
func Headline(v *event.Verdict) []string {
	parts := []string{fmt.Sprintf("%d of %s accepted", v.Accepted, Count(v.Of, "node"))}
	if v.MedianMBps > 0 {
		parts = append(parts, median(v.Figures), v.MPI+" over "+v.Transport)
	}
	return parts
}

func median(f event.Figures) string {
	words := "median " + validate.Figure(f.MedianMBps) + " MB/s"
	if f.CeilingMBps > 0 {
		words += fmt.Sprintf(" (%.0f%% of %s)", 100*f.MedianMBps/f.CeilingMBps, profiles.Rate(f.CeilingMBps*8e6))
	}
	return words
}

// Remarks are a verdict's other figures, its comparison with the last accepted run, and its notes.
func Remarks(v *event.Verdict) (remarks []string) {
	for _, group := range v.Groups {
		var figures []string
		if len(v.Groups) > 1 {
			figures = append(figures, strings.TrimSuffix(group.Nodes+" at "+group.Rail, " at ")+": "+median(group.Figures))
		}
		for _, f := range []struct {
			format string
			value  float64
		}{{"latency %s µs", group.LatencyUs}, {"between GPUs %s MB/s", group.GPUMBps}, {"NCCL's all-reduce %s MB/s", group.NCCLMBps}} {
			if f.value > 0 {
				figures = append(figures, fmt.Sprintf(f.format, validate.Figure(f.value)))
			}
		}
		if len(v.Groups) > 1 {
			remarks = append(remarks, strings.Join(figures, ", ")+".")
		} else if len(figures) > 0 {
			remarks = append(remarks, "Median "+strings.Join(figures, ", ")+".")
		}
	}
	if since := v.Since; since != nil && v.MedianMBps > 0 {
		remark := fmt.Sprintf("Since the last accepted run, %s, the median has changed by %+.1f%%", since.Run, 100*(v.MedianMBps/since.MedianMBps-1))
		if since.Slower != "" {
			remark += "; over 5% slower: " + since.Slower
		}
		remarks = append(remarks, remark+".")
	}
	return append(remarks, v.Notes...)
}

// Verdict is the headline of a validation, then every node that is not ok.
func Verdict(summary event.Summary, width int) []string {
	v := summary.Verdict
	if v == nil {
		return Problems(summary, width)
	}
	style, parts := Good, Headline(v)
	if v.Accepted < v.Of {
		style = Bad
	}
	parts[0] = style.Bold(true).Render(parts[0])
	lines := []string{strings.Join(parts, "    ")}
	if width > 0 && lipgloss.Width(lines[0]) > width && len(parts) == 3 {
		lines = []string{strings.Join(parts[:2], "    "), parts[2]}
	}
	lines = append(lines, Problems(summary, width)...)
	for _, remark := range Remarks(v) {
		lines = append(lines, Hang("", Faint.Render(remark), width)...)
	}
	return lines
}

// Kept gives the good and the bad nodes as ranges, and says where the run's record is.
func Kept(summary event.Summary) (lines []string) {
	v := summary.Verdict
	if v == nil {
		return nil
	}
	for _, line := range [][2]string{{"Good:", v.Good}, {"Bad:", v.Bad}, {"Hostfile:", v.Hostfile}} {
		if line[1] != "" {
			lines = append(lines, Pad(line[0], 10)+line[1])
		}
	}
	if v.Run != "" {
		lines = append(lines, Pad("Report:", 10)+Accent.Render("hpcsetup report "+v.Run+" --format html -o report.html"))
	}
	return lines
}

// Charts draws the curve and the heat map, for lines of the usual width.
func Charts(summary event.Summary) []string {
	const width, height = 80, 11
	v := summary.Verdict
	if v == nil || len(v.Curve) == 0 {
		return nil
	}
	curve, _ := Curve(v.Curve, v.CeilingMBps, width, height)
	return slices.Concat([]string{""}, curve, []string{""}, HeatMap(summary, width))
}

// Ranked returns the nodes that were or should have been timed: suspects first, the worst of them first, and the rest in their order.
func Ranked(summary event.Summary) []string {
	names := lists.Where(summary.Order, func(name string) bool {
		return summary.Nodes[name].Status != event.OK || summary.Nodes[name].SendMBps > 0
	})
	rank := func(name string) float64 {
		if result := summary.Nodes[name]; result.Status != event.OK {
			return Worst(result)
		}
		return 1e9
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}

// Worst is the lower of a node's two figures.
func Worst(result event.Result) float64 { return min(result.SendMBps, result.RecvMBps) }
