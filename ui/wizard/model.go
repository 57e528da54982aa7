package wizard

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// screen is one page. It moves on by returning next or back.
type screen interface {
	Init() tea.Cmd
	Update(msg tea.Msg) tea.Cmd
	View(width, height int) string
	Keys() []key.Binding
}

// stage is a place in the wizard.
type stage struct {
	trail string
	// open returns nil where the stage has nothing to ask.
	open func(*session) screen
	// question stages are left out of a replay. Going back passes over work stages.
	question, work bool
}

var stages = []stage{
	{trail: "Nodes", open: openStart, question: true},
	{trail: "Nodes", open: openNodes, question: true},
	{trail: "Nodes", open: openProbe, work: true},
	{trail: "OS", open: openOS, question: true},
	{trail: "CUDA", open: openComponent("cuda", "Which CUDA?"), question: true},
	{trail: "OFED", open: openComponent("ofed", "Which RDMA stack (OFED)?"), question: true},
	{trail: "OFED", open: openRails, question: true},
	{trail: "MPI", open: openComponent("mpi", "Which MPI?"), question: true},
	{trail: "MPI", open: openOptions, question: true},
	{trail: "sshd", open: openAccess, question: true},
	{trail: "Review", open: openPlanning, work: true},
	{trail: "Review", open: openReview},
	{trail: "Install", open: openInstall},
}

type (
	// moveMsg takes a screen's leave. One that a screen sends after it has gone is ignored.
	moveMsg struct {
		from screen
		by   int
	}
	interruptMsg struct{}
)

func next(from screen) tea.Cmd { return func() tea.Msg { return moveMsg{from, +1} } }
func back(from screen) tea.Cmd { return func() tea.Msg { return moveMsg{from, -1} } }

func hint(keys, does string) key.Binding {
	return key.NewBinding(key.WithKeys(keys), key.WithHelp(keys, does))
}

// model is the one tea.Model: a frame around the current screen, or around a prompt that interrupts it.
type model struct {
	session   *session
	interrupt func()
	at        int
	screen    screen
	prompt    screen
	height    int
}

func newModel(s *session, interrupt func()) *model {
	return &model{session: s, interrupt: interrupt, at: -1, height: 24}
}

func (m *model) Init() tea.Cmd { return m.move(+1) }

// move opens the nearest stage that has something to show. Past either end of a replay, the wizard is over.
func (m *model) move(by int) tea.Cmd {
	for at := m.at + by; at >= 0 && at < len(stages); at += by {
		if stages[at].question && m.session.Replay || stages[at].work && by < 0 {
			continue
		}
		if screen := stages[at].open(m.session); screen != nil {
			m.at, m.screen, m.prompt = at, screen, nil
			return screen.Init()
		}
	}
	if by < 0 && !m.session.Replay {
		return nil
	}
	return tea.Quit
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.session.width, m.height = msg.Width, msg.Height
		return m, nil
	case interruptMsg:
		if worker, ok := m.screen.(interface{ Busy() bool }); !ok || !worker.Busy() {
			return m, tea.Quit
		}
		m.prompt = nil
		return m, nil
	case promptMsg:
		m.prompt = msg.screen
		return m, m.prompt.Init()
	case moveMsg:
		switch {
		case msg.from == m.prompt:
			m.prompt = nil
		case m.session.ctx.Err() != nil:
			return m, tea.Quit
		case msg.from == m.screen:
			return m, m.move(msg.by)
		}
		return m, nil
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" {
			return m, m.stop()
		}
		if typist, ok := m.screen.(interface{ Typing() bool }); m.prompt == nil && (msg.String() == "f1" || msg.String() == "?" && (!ok || !typist.Typing())) {
			m.prompt = newHelp(stages[m.at].trail, m.screen.Keys())
			return m, nil
		}
		return m, m.top().Update(msg)
	}
	if m.prompt != nil {
		return m, tea.Batch(m.prompt.Update(msg), m.screen.Update(msg))
	}
	return m, m.screen.Update(msg)
}

// stop leaves a finished run as it ended, and interrupts any other.
func (m *model) stop() tea.Cmd {
	if installing, ok := m.screen.(*install); ok && !installing.Busy() {
		return tea.Quit
	}
	m.interrupt()
	return nil
}

func (m *model) top() screen {
	if m.prompt != nil {
		return m.prompt
	}
	return m.screen
}

func (m *model) View() tea.View {
	if m.screen == nil {
		return tea.NewView("")
	}
	width, height := max(m.session.width-2, 20), max(m.height-4, 3)
	body := strings.Split(m.top().View(width, height), "\n")
	body = append(body, make([]string, max(0, height-len(body)))...)[:height]
	keys := help.New()
	keys.Styles.ShortKey, keys.Styles.ShortDesc, keys.Styles.ShortSeparator = lipgloss.NewStyle(), text.Faint, text.Faint
	always := []key.Binding{hint("?", "help"), hint("ctrl+c", "quit")}
	if m.prompt != nil {
		always = always[1:]
	}
	// The screen's own keys give way first: help lists them all.
	footer := keys.ShortHelpView(always)
	keys.SetWidth(width - ansi.StringWidth(footer) - 3)
	footer = keys.ShortHelpView(m.top().Keys()) + text.Faint.Render(" • ") + footer
	lines := slices.Concat([]string{m.trail(), ""}, body, []string{"", footer})
	for i, line := range lines {
		lines[i] = " " + ansi.Truncate(line, width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = true
	return view
}

func (m *model) trail() string {
	var names []string
	for _, stage := range stages {
		name := text.Faint.Render(stage.trail)
		if stage.trail == stages[m.at].trail {
			name = text.Accent.Bold(true).Render("[" + stage.trail + "]")
		}
		if !stage.question || !m.session.Replay {
			names = append(names, name)
		}
	}
	return text.Bold.Render("hpcsetup") + "   " + strings.Join(slices.Compact(names), text.Faint.Render(" › "))
}
