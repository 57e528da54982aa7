package wizard

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/ui/text"
)

// form is a screen of huh fields under a few lines of introduction.
type form struct {
	form   *huh.Form
	fields []huh.Field
	intro  func(width int) []string
	// detail is what there is to say of the entry under the cursor.
	detail func() string
	// done is called when the form is submitted, and left when Esc abandons it.
	done, left    func()
	width, height int
}

// What the keys that move between fields are said to do.
const (
	toNext     = "next"
	toPrevious = "previous"
)

func newForm(done func(), fields ...huh.Field) *form {
	keys := huh.NewDefaultKeyMap()
	keys.Input.Next.SetKeys("enter", "tab", "down")
	keys.Input.Prev.SetKeys("shift+tab", "up")
	keys.Input.Prev.SetHelp("↑", toPrevious)
	keys.Input.AcceptSuggestion.SetKeys("right", "ctrl+e")
	keys.Input.AcceptSuggestion.SetHelp("→", "complete")
	keys.Select.Prev.SetHelp("shift+tab", toPrevious)
	keys.Input.Next.SetHelp("enter", toNext)
	keys.Select.Next.SetHelp("enter", toNext)
	keys.Input.Submit.SetHelp("enter", "continue")
	keys.MultiSelect.SelectAll.Unbind()
	keys.MultiSelect.Submit.SetHelp("enter", "continue")
	keys.Select.Submit.SetHelp("enter", "choose")
	return &form{
		form:   huh.NewForm(huh.NewGroup(fields...)).WithTheme(text.FormTheme).WithKeyMap(keys).WithShowHelp(false).WithShowErrors(false),
		fields: fields, intro: func(int) []string { return nil }, done: done, left: func() {},
	}
}

// saying puts paragraphs above the fields.
func (f *form) saying(paragraphs ...string) *form {
	f.intro = func(width int) (lines []string) {
		for _, paragraph := range paragraphs {
			lines = append(lines, text.Hang("", paragraph, min(width, 100))...)
		}
		return lines
	}
	return f
}

func (f *form) Init() tea.Cmd { return f.form.Init() }

func (f *form) Update(msg tea.Msg) tea.Cmd {
	if f.form.State != huh.StateNormal {
		return nil
	}
	pressed, _ := msg.(tea.KeyPressMsg)
	if pressed.String() == "esc" && !f.usesEsc() {
		f.left()
		return back(f)
	}
	does := f.meaning(pressed)
	_, cmd := f.form.Update(msg)
	// huh changes field by a message, which fast typing overtakes: the start of one answer would end the last.
	switch {
	case f.submitted():
		f.done()
		return next(f)
	case does == toPrevious:
		return f.form.PrevField()
	case does == toNext && f.form.GetFocusedField().Error() == nil:
		return f.form.NextField()
	}
	return cmd
}

func (f *form) submitted() bool { return f.form.State == huh.StateCompleted }

func isInput(field huh.Field) bool {
	_, is := field.(*huh.Input)
	return is
}

// Typing is true where a ? would be part of an answer.
func (f *form) Typing() bool {
	field := f.form.GetFocusedField()
	return f.usesEsc() || isInput(field) && field.GetValue() != ""
}

func (f *form) meaning(pressed tea.KeyPressMsg) string {
	for _, binding := range f.form.KeyBinds() {
		if key.Matches(pressed, binding) {
			return binding.Help().Desc
		}
	}
	return ""
}

// usesEsc is true while a list is being filtered.
func (f *form) usesEsc() bool {
	return slices.ContainsFunc(f.form.KeyBinds(), func(b key.Binding) bool { return b.Enabled() && slices.Contains(b.Keys(), "esc") })
}

func (f *form) View(width, height int) string {
	const faultLines = 2
	lines := f.intro(width)
	if len(lines) > height/2 {
		lines = append(lines[:height/2-1], text.Faint.Render("…"))
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	if room := height - len(lines) - faultLines; width != f.width || room != f.height {
		f.width, f.height = width, room
		f.form.WithWidth(width).WithHeight(room)
	}
	lines = append(lines, strings.TrimRight(f.form.View(), " \n"))
	for _, fault := range f.form.Errors() {
		lines = append(lines, text.Hang(text.Bad.Render("✗ "), text.Bad.Render(fault.Error()), width)...)
	}
	if f.detail != nil && len(f.form.Errors()) == 0 {
		lines = append(lines, text.Hang("  ", f.detail(), width)...)
	}
	return strings.Join(lines, "\n")
}

func (f *form) Keys() []key.Binding {
	if f.usesEsc() {
		return f.form.KeyBinds()
	}
	return append(f.form.KeyBinds(), hint("esc", "back"))
}

// input is a line of text, which is trimmed before it is checked.
func input(title, placeholder string, value *string, check func(string) error) *huh.Input {
	return huh.NewInput().Title(title).Placeholder(placeholder).Value(value).Validate(func(text string) error {
		*value = cmp.Or(text, *value) // line by line, the value is set only afterwards, and Enter alone keeps it
		return check(strings.TrimSpace(*value))
	})
}

// eachWord checks a list, which may be empty.
func eachWord(check func(string) error) func(string) error {
	return func(text string) error {
		for _, word := range words(text) {
			if err := check(word); err != nil {
				return err
			}
		}
		return nil
	}
}

func words(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
