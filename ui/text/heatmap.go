package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

// Levels are the least shares of the median for each Heat but the last two, which are for less and for no figure.
var Levels = []float64{0.97, 0.93, 0.80}

// Heat places a node's worse direction among the Levels.
func Heat(result event.Result, median float64) int {
	if Worst(result) == 0 {
		return len(Levels) + 1
	}
	return slices.IndexFunc(append(slices.Clone(Levels), 0), func(level float64) bool { return Worst(result) >= level*median })
}

var shades = []string{"█", "▓", "▒", "░", "×"}

// mostLabelled is how many nodes are shown with their names and figures. Beyond it, each accepted node is one cell.
const mostLabelled = 48

// HeatMap shades each node by its share of the median, suspects first.
func HeatMap(summary event.Summary, width int) []string {
	names := Ranked(summary)
	if summary.Verdict == nil || len(names) == 0 {
		return nil
	}
	shade := func(name string) string {
		return StatusStyle(summary.Nodes[name].Status).Render(shades[Heat(summary.Nodes[name], summary.Verdict.MedianMBps)])
	}
	legend := "Worse direction, against the median:"
	for i, level := range Levels {
		legend += fmt.Sprintf(" %s %.0f%%", shades[i], 100*level)
	}
	lines := Hang("", Faint.Render(legend+" ░ less × none"), width)

	labelled := len(names)
	if labelled > mostLabelled {
		labelled = len(lists.Where(names[:mostLabelled], func(name string) bool { return summary.Nodes[name].Status != event.OK }))
	}
	var cells []string
	widest := 1
	for _, name := range names[:labelled] {
		result := summary.Nodes[name]
		cell := fmt.Sprint(shade(name), " ", name, " ", Figure(Worst(result)))
		if result.Status != event.OK {
			cell += " !"
		}
		cells, widest = append(cells, cell), max(widest, ansi.StringWidth(cell)+3)
	}
	for row := range slices.Chunk(cells, max(1, width/widest)) {
		line := ""
		for i, cell := range row {
			line = Pad(line, i*widest) + cell
		}
		lines = append(lines, line)
	}
	for row := range slices.Chunk(names[labelled:], max(width-30, 10)/10*10) {
		var line strings.Builder
		for _, name := range row {
			line.WriteString(shade(name))
		}
		lines = append(lines, ansi.Truncate(line.String()+" "+Faint.Render(hostlist.Fold(row)), width, "…"))
	}
	return lines
}

// Figure writes a measurement, or a dash where there is none.
func Figure(value float64) string {
	if value == 0 {
		return "-"
	}
	return validate.Figure(value)
}
