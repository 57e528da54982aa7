package text

import (
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Table is rows of text under headings.
type Table struct {
	Headings []string
	Rows     [][]string
}

// Add adds a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Lines lays the table out in columns.
func (t Table) Lines() []string {
	rows, widths := append([][]string{t.Headings}, t.Rows...), make([]int, len(t.Headings))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell)+2)
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		for i, cell := range row {
			lines[n] += Pad(cell, widths[i])
		}
		lines[n] = strings.TrimRight(lines[n], " ")
	}
	lines[0] = Bold.Render(strings.ToUpper(lines[0]))
	return lines
}

// JSON writes each row as an object.
func (t Table) JSON() (lines []string) {
	for _, row := range t.Rows {
		fields := map[string]string{}
		for i, cell := range row {
			fields[t.Headings[i]] = cell
		}
		line, _ := json.Marshal(fields) // strings cannot fail
		lines = append(lines, string(line))
	}
	return lines
}

// Markdown writes the table for the manual.
func (t Table) Markdown() string {
	line := func(cells []string) string {
		return "| " + strings.NewReplacer("<", `\<`, "*", `\*`).Replace(strings.Join(cells, " | ")) + " |\n"
	}
	text := line(t.Headings) + strings.Repeat("| --- ", len(t.Headings)) + "|\n"
	for _, row := range t.Rows {
		text += line(row)
	}
	return text
}
