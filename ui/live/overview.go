package live

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// cells are a node's states in the grid. Where one cell stands for several nodes, it shows the first state that any has.
var cells = []struct {
	glyph string
	style lipgloss.Style
}{{"✗", text.Bad}, {"!", text.Warn}, {"·", text.Faint}, {"▂", text.Accent}, {"▄", text.Accent}, {"▆", text.Accent}, {"✓", text.Good}}

func (n *node) cell() int {
	switch done, total := n.work(); {
	case n.result.Status == event.OK:
		return len(cells) - 1
	case slices.Contains([]event.Status{event.Failed, event.Unreachable, event.Slow}, n.result.Status):
		return 0
	case n.result.Status != "":
		return 1
	case done == 0:
		return 2
	default:
		return 3 + min(int(3*done/total), 2)
	}
}

// grid shows every node at once, in rows that start with a name.
func (b *Board) grid(width, height int) (lines []string) {
	const group = 10
	label := b.nameWidth() + 2
	columns := max((width-label+1)/(group+1), 1) * group
	each := (len(b.nodes) + columns*height - 1) / (columns * height)
	var drawn [7]string
	for i, cell := range cells {
		drawn[i] = cell.style.Render(cell.glyph)
	}
	for row := range slices.Chunk(b.nodes, columns*each) {
		var line strings.Builder
		line.WriteString(text.Faint.Render(text.Pad(row[0].name, label)))
		for i, some := range slices.Collect(slices.Chunk(row, each)) {
			if i > 0 && i%group == 0 {
				line.WriteByte(' ')
			}
			line.WriteString(drawn[slices.MinFunc(some, func(x, y *node) int { return x.cell() - y.cell() }).cell()])
		}
		lines = append(lines, line.String())
	}
	legend := "· waits  ▂▄▆ works  ✓ done  ! held back  ✗ failed"
	if each > 1 {
		legend += fmt.Sprintf("  (worst of %d)", each)
	}
	return append(lines, text.Faint.Render(text.Pad("", label)+legend))
}

// tally is how many nodes have a step, and how many are through it.
type tally struct {
	step      string
	done, all int
}

// byStep lists the steps that some node has yet to finish.
func (b *Board) byStep() string {
	var open []string
	for _, t := range b.tallies {
		if t.done < t.all {
			open = append(open, fmt.Sprintf("%s %d/%d", t.step, t.done, t.all))
		}
	}
	return strings.Join(open, text.Faint.Render(" · "))
}

// failures folds the nodes that have stopped for one reason into a line, which has its remedy.
func (b *Board) failures(width, height int) []string {
	stopped := event.Summary{Nodes: map[string]event.Result{}}
	for _, n := range b.nodes {
		if n.result.Status != "" && n.result.Status != event.OK {
			stopped.Nodes[n.name], stopped.Order = event.Result{Status: n.result.Status, Reason: n.result.Reason}, append(stopped.Order, n.name)
		}
	}
	if key := [2]int{len(stopped.Order), width}; key != b.foldedFor {
		b.folded, b.foldedFor = text.Problems(stopped, width), key
	}
	if len(b.folded) > height {
		return append(slices.Clone(b.folded[:max(height-1, 0)]), text.Faint.Render("… and more; / failed lists those nodes"))
	}
	return b.folded
}

// Filter narrows the list to the nodes whose name, state or reason has some text, or whose names a range has.
func (b *Board) Filter(text string, names []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.filter, b.chosen = strings.ToLower(text), lists.Set(names)
}

func (b *Board) listed() []*node {
	if b.filter == "" {
		return b.nodes
	}
	return lists.Where(b.nodes, func(n *node) bool {
		return b.chosen[n.name] || strings.Contains(strings.ToLower(n.name+" "+string(n.result.Status)+" "+n.step+" "+n.result.Reason), b.filter)
	})
}
