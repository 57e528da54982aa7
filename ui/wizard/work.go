package wizard

import (
	"context"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// task is engine work that runs beside a screen, whose spinner keeps it redrawn.
type task struct {
	session *session
	do      func(context.Context) error
	spinner spinner.Model
	cancel  func()
	running bool
	err     error
}

type finishedMsg struct{ err error }

func (t *task) Init() tea.Cmd {
	ctx, cancel := context.WithCancel(t.session.ctx)
	t.cancel, t.running, t.err = cancel, true, nil
	t.spinner = spinner.New(spinner.WithSpinner(spinner.MiniDot), spinner.WithStyle(text.Accent))
	return tea.Batch(t.spinner.Tick, func() tea.Msg {
		defer cancel()
		return finishedMsg{t.do(ctx)}
	})
}

// Busy is true until the work has stopped touching the session.
func (t *task) Busy() bool { return t.running }

// advance reports whether the message is the one that ends the work.
func (t *task) advance(msg tea.Msg) (finished bool, cmd tea.Cmd) {
	if end, ok := msg.(finishedMsg); ok {
		t.running, t.err = false, end.err
		return true, nil
	}
	if t.running {
		t.spinner, cmd = t.spinner.Update(msg)
	}
	return false, cmd
}

func (t *task) status() string {
	if t.session.ctx.Err() != nil {
		return t.spinner.View() + " stopping"
	}
	return t.spinner.View() + " " + t.session.board.Phase()
}

// work is a screen that waits for a task. If that fails, it shows why, and offers another try.
type work struct {
	task
	leaving bool
	// offline, if set, is a way on after a failure.
	offline func()
}

func newWork(s *session, do func(context.Context) error) *work {
	return &work{session: s, do: do}
}

func (w *work) Update(msg tea.Msg) tea.Cmd {
	finished, cmd := w.advance(msg)
	switch pressed, _ := msg.(tea.KeyPressMsg); {
	case finished && (w.leaving || w.session.ctx.Err() != nil):
		return back(w)
	case finished && w.err != nil && w.session.Replay:
		w.session.err = w.err
		if w.session.run != nil {
			w.session.conclude(w.err)
		}
		return tea.Quit
	case finished && w.err == nil:
		return next(w)
	case pressed.String() == "esc" && w.running:
		w.leaving = true
		w.cancel()
	case pressed.String() == "esc":
		return back(w)
	case pressed.String() == "enter" && w.err != nil:
		return w.Init()
	case pressed.String() == "o" && w.err != nil && w.offline != nil:
		w.offline()
		return next(w)
	}
	return cmd
}

func (w *work) View(width, _ int) string {
	if w.err == nil {
		return w.status()
	}
	var lines []string
	for line := range strings.Lines(w.err.Error()) {
		lines = append(lines, text.Hang(text.Bad.Render("✗ "), strings.TrimSpace(line), width)...)
	}
	if w.offline != nil {
		lines = append(lines, "", "You can write the profile without the cluster, and apply it later.")
	}
	return strings.Join(lines, "\n")
}

func (w *work) Keys() []key.Binding {
	if w.err != nil {
		without := hint("o", "go on without it")
		without.SetEnabled(w.offline != nil)
		return []key.Binding{hint("enter", "try again"), without, hint("esc", "back")}
	}
	return []key.Binding{hint("esc", "back")}
}
