package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

const (
	// sizes is how many message sizes osu_bw sweeps, from 1 B to 4 MiB.
	sizes      = 23
	axisWidth  = 8
	tableWidth = 25
)

// Fabric draws the bandwidth curve beside each node's figures, the slowest first. ceiling is the link's, or zero.
func (b *Board) Fabric(ceiling float64, width, height int) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pairs == 0 || height < 5 {
		return nil
	}
	tableRoom := max(tableWidth, b.nameWidth()+19)
	column := min(max((width-axisWidth-tableRoom)/sizes, 1), 5)
	lines := curve(b.rows, ceiling, column, min(height, 28))
	for i, row := range b.table(len(lines) - 1) {
		lines[i+1] = text.Pad(lines[i+1], axisWidth+column*sizes+2) + row
	}
	return lines
}

func curve(rows []event.Row, ceiling float64, column, height int) []string {
	title, top := "osu_bw: the sweep is yet to come", ceiling
	for _, row := range rows {
		title, top = fmt.Sprintf("osu_bw %s → %s: %s MB/s at %s", row.Sender, row.Receiver, validate.Figure(row.MBps), text.MessageSize(row.Size)), max(top, row.MBps)
	}
	lines := []string{text.Bold.Render(title)}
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
			bars.WriteString(text.Pad(strings.Repeat(string(eighths[min(max(filled, 0), 8)]), max(column-1, 1)), column))
		}
		lines = append(lines, text.Faint.Render(axis)+text.Accent.Render(bars.String()))
	}
	labels := ""
	for i := 0; i < sizes; i += 5 {
		labels = text.Pad(labels, i*column) + strings.NewReplacer("iB", "", " ", "").Replace(text.MessageSize(1<<i))
	}
	return append(lines,
		text.Faint.Render(fmt.Sprintf("%*s └%s", axisWidth-2, "MB/s", strings.Repeat("─", column*sizes-1))),
		text.Faint.Render(strings.Repeat(" ", axisWidth)+labels))
}

func (b *Board) table(height int) []string {
	timed := slices.DeleteFunc(slices.Clone(b.nodes), func(n *node) bool { return n.send+n.recv == 0 })
	if len(timed) >= height {
		slices.SortStableFunc(timed, func(x, y *node) int { return cmp.Compare(min(x.send, x.recv), min(y.send, y.recv)) })
	}
	figure := func(mbps float64) string {
		if mbps == 0 {
			return "-"
		}
		return validate.Figure(mbps)
	}
	nameWidth := b.nameWidth()
	lines := []string{text.Bold.Render(fmt.Sprintf("%-*s %6s %6s", nameWidth, "", "send", "recv"))}
	for i, n := range timed {
		if len(lines) == height-1 && i < len(timed)-1 {
			return append(lines, text.Faint.Render(fmt.Sprintf("and %d no slower", len(timed)-i)))
		}
		line := fmt.Sprintf("%-*s %6s %6s", nameWidth, n.name, figure(n.send), figure(n.recv))
		if n.result.Status == event.Slow || n.result.Status == event.Failed {
			line = text.Bad.Render(line + " !")
		}
		lines = append(lines, line)
	}
	return lines
}
