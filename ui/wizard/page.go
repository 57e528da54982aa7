package wizard

import (
	"fmt"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/viewport"
	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// page is a screen of text that scrolls, and that one key accepts.
type page struct {
	lines  func(width int) []string
	accept key.Binding
	// refuse is what Esc does, in words.
	refuse string
	// decided, if set, learns the answer.
	decided func(accepted bool)
	view    viewport.Model
}

func newPage(accept key.Binding, lines func(width int) []string) *page {
	return &page{lines: lines, accept: accept, refuse: "back", decided: func(bool) {}, view: viewport.New()}
}

func (*page) Init() tea.Cmd { return nil }

func (p *page) Update(msg tea.Msg) (cmd tea.Cmd) {
	switch pressed, _ := msg.(tea.KeyPressMsg); {
	case key.Matches(pressed, p.accept):
		p.decided(true)
		return next(p)
	case pressed.String() == "esc":
		p.decided(false)
		return back(p)
	}
	p.view, cmd = p.view.Update(msg)
	return cmd
}

func (p *page) View(width, height int) string {
	if width != p.view.Width() {
		p.view.SetWidth(width)
		p.view.SetContentLines(p.lines(width))
	}
	if p.view.TotalLineCount() <= height {
		p.view.SetHeight(height)
		return p.view.View()
	}
	p.view.SetHeight(height - 1)
	more := ""
	if below := p.view.TotalLineCount() - p.view.YOffset() - p.view.Height(); below > 0 {
		more = text.Warn.Render(fmt.Sprintf("↓ %s more", text.Count(below, "line")))
	}
	return p.view.View() + "\n" + more
}

func (p *page) Keys() []key.Binding {
	return []key.Binding{p.accept, hint("esc", p.refuse), hint("↑/↓", "scroll")}
}
