package wizard

import (
	"context"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// The install screen's tabs.
const (
	nodesTab = iota
	fabricTab
)

// install is the live view, which turns into the verdict.
type install struct {
	task
	tab int
	// chosen is true once the operator has picked a tab, after which it no longer follows the run.
	chosen bool
	cursor int
	// log shows the log of the node under the cursor, while it is not nil.
	log *viewport.Model
}

func openInstall(s *session) screen {
	return &install{task: task{session: s, do: func(ctx context.Context) error { return s.run.Apply(ctx, !s.NoValidate) }}}
}

func (i *install) Update(msg tea.Msg) tea.Cmd {
	s := i.session
	finished, cmd := i.advance(msg)
	if finished {
		if s.conclude(i.err); s.Yes || i.err != nil {
			return next(i)
		}
		i.tab = fabricTab
	} else if i.running && !i.chosen && s.board.Timing() {
		i.tab = fabricTab
	}
	pressed, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return cmd
	}
	if i.log != nil {
		if *i.log, cmd = i.log.Update(msg); pressed.String() == "esc" || pressed.String() == "enter" {
			i.log = nil
		}
		return cmd
	}
	return i.press(pressed.String())
}

func (i *install) press(pressed string) tea.Cmd {
	const page = 10
	switch {
	case pressed == "tab" && (!i.running || i.session.board.Timing()):
		i.tab, i.chosen = 1-i.tab, true
	case !i.running && (pressed == "q" || pressed == "enter" && i.tab == fabricTab):
		return next(i)
	case i.tab == nodesTab && pressed == "enter":
		i.log = new(viewport.New())
	case i.tab == nodesTab:
		step := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page}[pressed]
		i.cursor = min(max(i.cursor+step, 0), i.session.board.Len()-1)
	}
	return nil
}

func (i *install) View(width, height int) string {
	s := i.session
	if i.log != nil {
		return i.viewLog(width, height)
	}
	var lines, footer []string
	ceiling := 0.0
	switch {
	case i.running:
		lines = []string{i.status(), ""}
	case i.tab == fabricTab:
		summary := s.outcome.Summary
		if summary.Verdict != nil {
			ceiling = summary.Verdict.CeilingMBps
		}
		lines = text.Verdict(summary, width)
		if room := height - 4; len(lines) > room && room > 1 {
			lines = append(lines[:room-1], text.Faint.Render("… all of it is printed when you leave"))
		}
		lines = append(lines, "")
		footer = append(append([]string{""}, text.Hang("", text.Applied(summary), width)...), text.Hang("Replay: ", text.Accent.Render(s.outcome.Replay), width)...)
	}
	if room := height - len(lines) - len(footer); i.tab == nodesTab {
		lines = append(lines, s.board.Nodes(i.cursor, width, room)...)
	} else {
		lines = append(lines, s.board.Fabric(ceiling, width, room)...)
	}
	return strings.Join(append(lines, footer...), "\n")
}

// viewLog follows the end of the log, unless the operator has scrolled up.
func (i *install) viewLog(width, height int) string {
	name, lines := i.session.board.Log(i.cursor)
	following := i.log.AtBottom()
	i.log.SoftWrap = true
	i.log.SetWidth(width)
	i.log.SetHeight(height - 2)
	i.log.SetContentLines(lines)
	if following {
		i.log.GotoBottom()
	}
	return text.Bold.Render("Log of "+name) + text.Faint.Render("   all of it is in /var/log/hpcsetup there") + "\n\n" + i.log.View()
}

func (i *install) Keys() []key.Binding {
	if i.log != nil {
		return []key.Binding{hint("↑/↓", "scroll"), hint("esc", "close the log")}
	}
	keys := []key.Binding{hint("tab", "nodes and logs")}
	if i.tab == nodesTab {
		keys = []key.Binding{hint("↑/↓", "choose a node"), hint("enter", "its log"), hint("tab", "verdict")}
		keys[2].SetEnabled(!i.running || i.session.board.Timing())
	}
	if !i.running {
		keys = append(keys, hint("q", "finish"))
	}
	return keys
}
