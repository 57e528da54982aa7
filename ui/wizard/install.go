package wizard

import (
	"context"
	"maps"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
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
	filter textinput.Model
	// log shows the log of a node, while it is not nil.
	log   *viewport.Model
	logOf string
}

func openInstall(s *session) screen {
	if s.offline {
		return nil
	}
	return newInstall(s, s.apply)
}

func newInstall(s *session, do func(context.Context) error) *install {
	filter := textinput.New()
	filter.Prompt, filter.Placeholder = "/ ", "a name, a range, a state or a reason"
	filter.SetWidth(40)
	return &install{session: s, do: do, filter: filter}
}

func (s *session) apply(ctx context.Context) error { return s.run.Apply(ctx, !s.NoValidate) }

// retry looks at every node again, and those that are done have nothing to do. Only a removal needs consent anew.
func (s *session) retry(ctx context.Context) error {
	if err := s.probe(ctx); err != nil {
		return err
	}
	if err := s.makePlan(ctx); err != nil {
		return err
	}
	removes := slices.ContainsFunc(s.plan.Changes, func(c event.Change) bool { return c.Removal })
	if removes && !s.Engine.Operator.(operator).confirm(ctx, "apply this plan", "change nothing", func(width int) []string { return text.Plan(s.plan, width) }) {
		return ErrDeclined
	}
	return s.apply(ctx)
}

func (i *install) canRetry() bool {
	return !i.running && slices.ContainsFunc(slices.Collect(maps.Values(i.session.outcome.Summary.Nodes)), func(r event.Result) bool { return r.Status != event.OK })
}

// Typing is true while the filter takes the keys.
func (i *install) Typing() bool { return i.filter.Focused() }

func (i *install) narrow(pressed tea.KeyPressMsg) (cmd tea.Cmd) {
	switch pressed.String() {
	case "esc":
		i.filter.Reset()
		i.filter.Blur()
	case "enter":
		i.filter.Blur()
	default:
		i.filter, cmd = i.filter.Update(pressed)
	}
	names, _ := hostlist.Expand(i.filter.Value()) // what is no range is looked for as text
	i.session.board.Filter(i.filter.Value(), names)
	i.cursor = 0
	return cmd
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
	if i.Typing() || pressed.String() == "esc" {
		return i.narrow(pressed)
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
	case pressed == "r" && i.canRetry():
		i.do, i.tab, i.chosen = i.session.retry, nodesTab, false
		i.session.board.Reset(i.session.outcome.Summary.Order)
		return i.Init()
	case pressed == "/":
		i.tab, i.chosen = nodesTab, true
		return i.filter.Focus()
	case i.tab == nodesTab && pressed == "enter":
		if i.logOf = i.session.board.Name(i.cursor); i.logOf != "" {
			i.log = new(viewport.New())
		}
	case i.tab == nodesTab:
		step := map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page}[pressed]
		i.cursor = max(min(i.cursor+step, i.session.board.Len()-1), 0)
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
	if i.tab == nodesTab && (i.Typing() || i.filter.Value() != "") {
		footer = append(footer, i.filter.View())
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
	name, lines := i.logOf, i.session.board.Log(i.logOf)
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
	if i.Typing() {
		return []key.Binding{hint("enter", "keep the filter"), hint("esc", "clear it")}
	}
	finish, retry, verdict := hint("q", "finish"), hint("r", "retry"), hint("tab", "verdict")
	finish.SetEnabled(!i.running)
	retry.SetEnabled(i.canRetry())
	verdict.SetEnabled(!i.running || i.session.board.Timing())
	if i.tab == fabricTab {
		return []key.Binding{finish, retry, hint("tab", "nodes and logs")}
	}
	return []key.Binding{finish, retry, hint("enter", "log"), hint("/", "filter"), verdict, hint("↑/↓", "choose")}
}
