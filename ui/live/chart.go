package live

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

const tableWidth = 25

// Fabric draws the bandwidth curve beside each node's figures, the slowest first. ceiling is the link's, or zero.
func (b *Board) Fabric(ceiling float64, width, height int) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pairs == 0 || height < 5 {
		return nil
	}
	tableRoom := max(tableWidth, b.nameWidth()+19)
	// The table has room for the slowest few of a large cluster, and a heat map shows the rest.
	var heat []string
	if len(b.nodes) > height-3 && height >= 10 && b.summary != nil {
		heat = text.HeatMap(*b.summary, width)
		heat = heat[:min(len(heat), height/2)]
	}
	lines, taken := text.Curve(b.rows, ceiling, width-tableRoom, min(max(height-len(heat), 5), 28))
	for i, row := range b.table(len(lines) - 1) {
		lines[i+1] = text.Pad(lines[i+1], taken+2) + row
	}
	return append(lines, heat...)
}

func (b *Board) table(height int) []string {
	timed := lists.Where(b.nodes, func(n *node) bool { return n.send+n.recv > 0 })
	if len(timed) >= height {
		slices.SortStableFunc(timed, func(x, y *node) int { return cmp.Compare(min(x.send, x.recv), min(y.send, y.recv)) })
	}
	nameWidth := b.nameWidth()
	lines := []string{text.Bold.Render(fmt.Sprintf("%-*s %6s %6s", nameWidth, "", "send", "recv"))}
	for i, n := range timed {
		if len(lines) == height-1 && i < len(timed)-1 {
			return append(lines, text.Faint.Render(fmt.Sprintf("and %d no slower", len(timed)-i)))
		}
		line := fmt.Sprintf("%-*s %6s %6s", nameWidth, n.name, text.Figure(n.send), text.Figure(n.recv))
		if n.result.Status == event.Slow || n.result.Status == event.Failed {
			line = text.Bad.Render(line + " !")
		}
		lines = append(lines, line)
	}
	return lines
}
