// Package wizard is the full-screen interface: it writes a profile, and shows the engine carrying it out.
package wizard

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/live"
)

// Options say where the wizard starts.
type Options struct {
	// Profile prefills the answers. It is nil for a new cluster.
	Profile *profiles.Profile
	// Replay skips the questions, and Yes the review and the last screen too.
	Replay, Yes bool
	NoValidate  bool
	// Engine is given its Emit and Operator here.
	Engine engine.Options
}

// ErrDeclined is returned when the operator leaves before anything was changed.
var ErrDeclined = errors.New("nothing was changed")

// Outcome is what the wizard leaves to print.
type Outcome struct {
	Summary event.Summary
	// Replay is the command that applies the profile again.
	Replay string
}

// session is what the screens share. Only one of them, or the work that it started, touches it at a time.
type session struct {
	Options
	ctx   context.Context //nolint:containedctx // Bubble Tea's Update takes none
	board *live.Board

	// width is the terminal's.
	width   int
	answers answers
	run     *engine.Run
	plan    event.Plan

	outcome *Outcome
	err     error
}

// Run shows the wizard until the operator leaves it. The outcome is nil if no node was reached for in earnest.
func Run(ctx context.Context, options Options) (*Outcome, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s := &session{Options: options, ctx: ctx, width: 80, board: &live.Board{}, err: ErrDeclined}
	program := tea.NewProgram(newModel(s, interrupt), tea.WithoutSignalHandler())
	s.Engine.Emit, s.Engine.Operator = s.board.Take, operator{program}
	// Work is given time to stop, so that the summary can say where each node stands.
	defer context.AfterFunc(ctx, func() { program.Send(interruptMsg{}) })()
	_, err := program.Run()
	if s.run != nil {
		s.run.Close()
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return s.outcome, ctx.Err()
	}
	return s.outcome, s.err
}

// conclude records how the run stands.
func (s *session) conclude(err error) {
	s.outcome, s.err = &Outcome{Summary: s.run.Summary(), Replay: "hpcsetup apply " + shell.Quote(s.Profile.Handle())}, err
	if s.Profile.File == "" {
		s.outcome.Replay += " --nodes " + shell.Quote(s.Engine.Nodes)
	}
	s.board.Take(s.outcome.Summary)
}
