package live

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/progress"
	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// Nodes draws the run's progress, and as many nodes around the cursor as fit.
func (b *Board) Nodes(cursor, width, height int) []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	lines, listed := b.overall(width), b.listed()
	if steps := b.byStep(); steps != "" && b.summary == nil {
		lines = append(lines, steps)
	}
	add := func(more []string) {
		if len(more) > 0 {
			lines = append(append(lines, ""), more...)
		}
	}
	if add(b.failures(width, height/4)); len(listed) > height-len(lines)-1 && b.filter == "" {
		add(b.grid(width, max((height-len(lines))/2-2, 1)))
	}
	lines = append(lines, "")
	room := max(height-len(lines), 1)
	if len(listed) > room {
		room = max(room-1, 1)
	}
	first := max(0, min(cursor-room/2, len(listed)-room))
	shown, nameWidth := listed[first:min(first+room, len(listed))], b.nameWidth()
	for i, n := range shown {
		pointer, name := "  ", text.Pad(n.name, nameWidth)
		if first+i == cursor {
			pointer, name = text.Accent.Render("› "), text.Accent.Render(name)
		}
		lines = append(lines, fmt.Sprintf("%s%s  %s %2d/%-2d  %s", pointer, name, n.bar(width/7), n.done, n.steps, n.activity()))
	}
	if len(listed) == 0 {
		lines = append(lines, text.Faint.Render("  no node fits the filter"))
	} else if len(shown) < len(listed) {
		lines = append(lines, text.Faint.Render(fmt.Sprintf("  nodes %d to %d of %d", first+1, first+len(shown), len(listed))))
	}
	return lines
}

func (b *Board) nameWidth() int {
	if len(b.nodes) == 0 {
		return 0
	}
	return len(slices.MaxFunc(b.nodes, func(x, y *node) int { return len(x.name) - len(y.name) }).name)
}

func (b *Board) overall(width int) []string {
	var done, total float64
	var moved int64
	finished, stopped := 0, 0
	for _, n := range b.nodes {
		d, t := n.work()
		done, total = done+d, total+t
		for _, transfer := range n.transfers {
			moved += transfer.Bytes
		}
		if n.result.Status == event.OK {
			finished++
		} else if n.result.Status != "" {
			stopped++
		}
	}
	share := 1.0
	if total > 0 {
		share = done / total
	}
	figures := []string{fmt.Sprintf("%d of %s done", finished, text.Count(len(b.nodes), "node"))}
	if stopped > 0 {
		figures = append(figures, text.Bad.Render(fmt.Sprint(stopped, " not ok")))
	}
	figures = append(figures, text.Bytes(moved)+" moved")
	if b.pace.update(time.Now(), share, moved); b.pace.bytesPerSecond > 1e4 && share < 1 {
		figures = append(figures, text.Bytes(int64(b.pace.bytesPerSecond))+"/s")
	}
	if b.pace.left > 0 && share < 1 {
		figures = append(figures, "about "+text.Duration(max(b.pace.left, 10*time.Second).Round(5*time.Second))+" left")
	}
	return []string{fmt.Sprintf("%s %3.0f%%", bar(share, width-5, text.Accent), 100*share), strings.Join(figures, text.Faint.Render(" · "))}
}

func bar(share float64, width int, style lipgloss.Style) string {
	return progress.New(progress.WithWidth(width), progress.WithoutPercentage(), progress.WithFillCharacters('█', '░'),
		progress.WithColors(style.GetForeground())).ViewAs(share)
}

func (n *node) bar(width int) string {
	done, total := n.work()
	switch {
	case n.result.Status != "" && n.result.Status != event.OK:
		return bar(float64(n.done)/float64(max(n.steps, 1)), width, text.StatusStyle(n.result.Status))
	case n.result.Status == event.OK || total == 0:
		return bar(1, width, text.Good)
	}
	return bar(done/total, width, text.Accent)
}

// activity says what a node is doing, or how it ended.
func (n *node) activity() string {
	if n.result.Status != "" {
		words := text.StatusStyle(n.result.Status).Render(string(n.result.Status))
		if n.send+n.recv > 0 {
			words += fmt.Sprintf("  sends %s, receives %s MB/s", validate.Figure(n.send), validate.Figure(n.recv))
		}
		return words + "  " + n.result.Reason
	}
	var doing []string
	switch {
	case n.waiting != "":
		doing = append(doing, text.Warn.Render("waiting for "+n.waiting))
	case n.step == "packages":
		doing = append(doing, fmt.Sprintf("packages %d%%", n.percent))
	case n.step != "":
		doing = append(doing, n.step)
	}
	if len(n.making) > 0 {
		doing = append(doing, "making "+strings.Join(n.making, ", "))
	}
	waitingFor := "its turn"
	for _, t := range slices.Backward(n.transfers) {
		if t.From != "" && t.Bytes < t.Total {
			doing = append(doing, fmt.Sprintf("↓ %s %s of %s", t.Artifact, text.Bytes(t.Bytes), text.Bytes(t.Total)))
		} else if t.From == "" && waitingFor != "packages" {
			waitingFor = t.Artifact
		}
	}
	if len(doing) == 0 {
		return text.Faint.Render("waiting for " + waitingFor)
	}
	return strings.Join(doing, text.Faint.Render(" · "))
}
