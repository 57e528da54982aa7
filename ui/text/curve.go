package text

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

const (
	// sizes is how many message sizes osu_bw sweeps, from 1 B to 4 MiB.
	sizes     = 23
	axisWidth = 8
)

// Curve draws the sweep against the link's ceiling, if that is known, and says how much of the width it took.
func Curve(rows []event.Row, ceiling float64, width, height int) (lines []string, taken int) {
	column := min(max((width-axisWidth)/sizes, 1), 5)
	title, top := "osu_bw: the sweep is yet to come", ceiling
	for _, row := range rows {
		title, top = fmt.Sprintf("osu_bw %s → %s: %s MB/s at %s", row.Sender, row.Receiver, validate.Figure(row.MBps), MessageSize(row.Size)), max(top, row.MBps)
	}
	lines = []string{Bold.Render(title)}
	levels := height - 3
	eighths := []rune(" ▁▂▃▄▅▆▇█")
	for level := levels - 1; level >= 0; level-- {
		axis := strings.Repeat(" ", axisWidth-1) + "│"
		if top > 0 && (levels-1-level)%4 == 0 {
			axis = fmt.Sprintf("%*s ┤", axisWidth-2, validate.Figure(top*float64(level+1)/float64(levels)))
		}
		var bars strings.Builder
		for _, row := range rows {
			filled := int(row.MBps/top*float64(levels*8)+0.5) - level*8
			bar := eighths[min(max(filled, 0), 8)]
			if filled <= 0 && top == ceiling && level == levels-1 {
				bar = '╌'
			}
			bars.WriteString(Pad(strings.Repeat(string(bar), max(column-1, 1)), column))
		}
		lines = append(lines, Faint.Render(axis)+Accent.Render(bars.String()))
	}
	labels := ""
	for i := 0; i < sizes; i += 5 {
		labels = Pad(labels, i*column) + strings.NewReplacer("iB", "", " ", "").Replace(MessageSize(1<<i))
	}
	return append(lines,
		Faint.Render(fmt.Sprintf("%*s └%s", axisWidth-2, "MB/s", strings.Repeat("─", column*sizes-1))),
		Faint.Render(strings.Repeat(" ", axisWidth)+labels)), axisWidth + column*sizes
}
