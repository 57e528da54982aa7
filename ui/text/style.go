// Package text puts plans and results into words, for the wizard and for plain output alike.
package text

import (
	"fmt"
	"strings"
	"time"

	"charm.land/huh/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// The styles use the terminal's own palette, so they suit light and dark alike. Colour never carries meaning alone.
var (
	Bold   = lipgloss.NewStyle().Bold(true)
	Faint  = lipgloss.NewStyle().Faint(true)
	Accent = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
	Good   = lipgloss.NewStyle().Foreground(lipgloss.Green)
	Warn   = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	Bad    = lipgloss.NewStyle().Foreground(lipgloss.Red)
)

// FormTheme gives forms the same look.
var FormTheme = huh.ThemeFunc(func(isDark bool) *huh.Styles {
	t := huh.ThemeBase(isDark)
	for _, field := range []*huh.FieldStyles{&t.Focused, &t.Blurred} {
		field.Description, field.TextInput.Placeholder = Faint, Faint
		field.ErrorMessage, field.ErrorIndicator = Bad, Bad.SetString(" *")
		field.SelectSelector, field.MultiSelectSelector, field.SelectedOption = Accent.SetString("› "), Accent.SetString("› "), Accent
	}
	t.Focused.Base = t.Focused.Base.BorderForeground(lipgloss.Cyan)
	t.Focused.Title, t.Focused.TextInput.Prompt = Accent.Bold(true), Accent
	return t
})

// Count writes a number with its noun.
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Bytes writes a size.
func Bytes(n int64) string { return humanize.Bytes(uint64(max(n, 0))) }

// MessageSize writes one of osu_bw's sizes, which are powers of two.
func MessageSize(n int) string {
	return strings.Replace(humanize.IBytes(uint64(max(n, 0))), ".0", "", 1)
}

// Duration writes a time with as much detail as a person wants of it.
func Duration(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < 2*time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f min", d.Minutes())
}

// Hang wraps text that follows a label, so that its later lines stand under its first. A width of zero does not wrap.
func Hang(label, text string, width int) []string {
	indent := ansi.StringWidth(label)
	if width == 0 {
		return []string{label + text}
	}
	var lines []string
	if indent > width/3 {
		lines, label, indent = strings.Split(ansi.Wrap(label, width, ","), "\n"), "    ", 4
	}
	for line := range strings.SplitSeq(lipgloss.Wrap(text, max(width-indent, 10), ""), "\n") {
		lines, label = append(lines, label+line), strings.Repeat(" ", indent)
	}
	return lines
}

// Pad widens styled text.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}
