// Package plain writes a run's events as lines, for people or for programs.
package plain

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/validate"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// Print writes lines, in colour only where the writer is a terminal that wants it.
func Print(w io.Writer, lines ...string) {
	if len(lines) > 0 {
		_, _ = lipgloss.Fprintln(w, strings.Join(lines, "\n"))
	}
}

// Lines returns a sink that writes progress for people. A step gets one line when all its nodes are through it.
func Lines(w io.Writer) event.Sink {
	p := &printer{w: w, steps: map[string]*stepTally{}}
	return p.print
}

type printer struct {
	mu     sync.Mutex
	w      io.Writer
	steps  map[string]*stepTally
	faults int
}

// mostFaults are shown as they are found. The summary has them all, folded.
const mostFaults = 8

type stepTally struct {
	waiting map[string]bool
	done    []string
}

func (p *printer) print(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := e.(type) {
	case event.Phase:
		Print(p.w, text.Faint.Render(e.Text))
	case event.Plan:
		p.expect(e)
	case event.Step:
		if tally := p.steps[e.Step]; e.Done && tally != nil {
			tally.done = append(tally.done, e.Node)
			p.leave(e.Step, e.Node)
		}
	case event.Installed:
		if e.Status != event.OK {
			Print(p.w, fmt.Sprintf("  %s stopped; the others go on", text.Bad.Render(e.Node)))
		}
		for step := range p.steps {
			p.leave(step, e.Node)
		}
	case event.Transfer:
		if e.Inputs && e.Bytes == e.Total {
			Print(p.w, fmt.Sprintf("  fetched %s for %s to %s", text.Bytes(e.Bytes), e.Artifact, e.Node))
		}
	case event.Waiting:
		Print(p.w, fmt.Sprintf("  %s is waiting for %s", text.Warn.Render(e.Node), e.For))
	case event.Fault:
		if p.faults++; p.faults <= mostFaults {
			Print(p.w, fmt.Sprintf("  %s  %s: %s", text.Bad.Render(e.Node), e.Rung, e.Reason))
		}
	case event.Pair:
		figure := validate.Figure(e.MBps) + " MB/s"
		if e.Error != "" {
			figure = text.Bad.Render("failed")
		}
		Print(p.w, fmt.Sprintf("  %s -> %s  %s", e.Sender, e.Receiver, figure))
	case event.Row:
		Print(p.w, fmt.Sprintf("  %8s %10s MB/s", text.MessageSize(e.Size), validate.Figure(e.MBps)))
	}
}

func (p *printer) expect(plan event.Plan) {
	if len(plan.Changes) == 0 {
		return // the summary has the blockers
	}
	Print(p.w, "", strings.Join(text.Plan(plan, 0), "\n"), "")
	for _, change := range plan.Changes {
		if p.steps[change.Step] == nil {
			p.steps[change.Step] = &stepTally{waiting: map[string]bool{}}
		}
		for _, node := range change.Nodes {
			p.steps[change.Step].waiting[node] = true
		}
	}
}

func (p *printer) leave(step, node string) {
	tally := p.steps[step]
	if delete(tally.waiting, node); len(tally.waiting) > 0 {
		return
	}
	if delete(p.steps, step); len(tally.done) > 0 {
		slices.Sort(tally.done)
		Print(p.w, fmt.Sprintf("  %s %s on %s", text.Good.Render("done:"), step, hostlist.Fold(tally.done)))
	}
}
