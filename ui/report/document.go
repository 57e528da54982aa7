package report

import (
	"embed"
	"fmt"
	html "html/template"
	"io"
	"math/bits"
	"regexp"
	"strings"
	"text/template"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

//go:embed report.html report.md.tmpl
var templates embed.FS

// document is what the HTML and the Markdown are both made from.
type document struct {
	*record.Run
	*event.Verdict
	Nodes             []node
	Headline, Remarks []string
}

func newDocument(run *record.Run) document {
	v := run.Summary.Verdict
	return document{Run: run, Verdict: v, Nodes: nodesOf(run), Headline: text.Headline(v), Remarks: text.Remarks(v)}
}

var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

var functions = map[string]any{
	"figure": text.Figure, "size": text.MessageSize, "join": strings.Join, "heat": text.Heat,
	"plain": func(words any) string { return markup.ReplaceAllString(fmt.Sprint(words), `\$0`) },
}

func writeHTML(w io.Writer, run *record.Run) error {
	return html.Must(html.New("report.html").Funcs(functions).ParseFS(templates, "report.html")).Execute(w, newDocument(run))
}

func writeMarkdown(w io.Writer, run *record.Run) error {
	return template.Must(template.New("report.md.tmpl").Funcs(functions).ParseFS(templates, "report.md.tmpl")).Execute(w, newDocument(run))
}

// Legend says what each heat stands for.
func (document) Legend() (legend []string) {
	for _, level := range text.Levels {
		legend = append(legend, fmt.Sprintf("%.0f%% or more", 100*level))
	}
	return append(legend, "less", "no figure")
}

// mark is a labelled place on a chart.
type mark struct {
	X, Y  int
	Label string
}

// chart is the curve, placed within the template's view box.
type chart struct {
	Points, Sizes, Levels []mark
	// Ceiling and Least are absent where they are unknown.
	Ceiling, Least *mark
}

// Chart lays the curve out.
func (d document) Chart() (c chart) {
	const left, right, top, bottom, sizes = 70, 880, 24, 280, 22
	highest := d.CeilingMBps
	for _, row := range d.Curve {
		highest = max(highest, row.MBps)
	}
	y := func(mbps float64) int { return bottom - int(mbps/highest*(bottom-top)) }
	for _, row := range d.Curve {
		step := bits.Len(uint(row.Size)) - 1
		x := left + step*(right-left)/sizes
		c.Points = append(c.Points, mark{x, y(row.MBps), text.MessageSize(row.Size) + ": " + text.Figure(row.MBps) + " MB/s"})
		if step%2 == 0 {
			c.Sizes = append(c.Sizes, mark{x, bottom, text.MessageSize(row.Size)})
		}
	}
	for quarter := 1.0; quarter <= 4; quarter++ {
		c.Levels = append(c.Levels, mark{left, y(highest * quarter / 4), text.Figure(highest * quarter / 4)})
	}
	if d.CeilingMBps > 0 {
		c.Ceiling = &mark{left, y(d.CeilingMBps), "the link's rate, " + text.Figure(d.CeilingMBps) + " MB/s"}
	}
	if d.LeastMBps > 0 {
		c.Least = &mark{left, y(d.LeastMBps), "the least accepted at 1 MiB, " + text.Figure(d.LeastMBps) + " MB/s"}
	}
	return c
}
