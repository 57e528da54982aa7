// Package wizard is the full-screen interface: it writes a profile, and shows the engine carrying it out.
package wizard

import (
	"cmp"
	"context"
	"errors"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/engine"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/live"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// Options say where the wizard starts.
type Options struct {
	// Profile prefills the answers. It is nil for a new cluster.
	Profile *profiles.Profile
	// Replay skips the questions, and Yes the review and the last screen too.
	Replay, Yes bool
	NoValidate  bool
	// Accessible asks line by line. Fleeting is for a cluster that will be gone, and so leaves no draft.
	Accessible, Fleeting bool
	// Engine is given its Emit and Operator here.
	Engine engine.Options
}

// ErrDeclined is returned when the operator leaves before anything was changed.
var ErrDeclined = errors.New("nothing was changed")

// Outcome is what the wizard leaves to print.
type Outcome struct {
	// Summary has no nodes where the profile was written without its cluster.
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
	// saved is the profile's text as it is on disk.
	saved []byte
	// offline is true once the operator has gone on without the cluster.
	offline bool
	found   found
	run     *engine.Run
	plan    event.Plan

	outcome *Outcome
	err     error
}

// found is what the questions know of the cluster.
type found struct {
	names            []string
	nodes, computing []facts.Node
	summary          event.Summary
	resolver         func() (resolve.Resolver, error)
}

// Run shows the wizard until the operator leaves it. The outcome is nil if no node was reached for in earnest.
func Run(ctx context.Context, options Options) (*Outcome, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	s := &session{Options: options, ctx: ctx, width: 80, board: &live.Board{}, err: ErrDeclined}
	var err error
	if s.Accessible {
		s.recite()
	} else {
		err = s.show(interrupt)
	}
	if s.run != nil {
		s.run.Close()
	}
	if kept, failure := s.keepDraft(); failure != nil {
		plain.Print(os.Stderr, "Your answers could not be kept: "+failure.Error())
	} else if kept {
		plain.Print(os.Stderr, "Your answers are kept as a draft, which "+text.Accent.Render("hpcsetup")+" offers when it starts.")
	}
	return s.outcome, cmp.Or(err, ctx.Err(), s.err)
}

func (s *session) show(interrupt func()) error {
	program := tea.NewProgram(newModel(s, interrupt), tea.WithoutSignalHandler())
	s.Engine.Emit, s.Engine.Operator = s.board.Take, operator{func(_ context.Context, prompt screen) { program.Send(promptMsg{prompt}) }}
	// Work is given time to stop, so that the summary can say where each node stands.
	defer context.AfterFunc(s.ctx, func() { program.Send(interruptMsg{}) })()
	_, err := program.Run()
	return err
}

func (s *session) replay() string {
	command := "hpcsetup apply " + shell.Quote(s.Profile.Handle())
	if s.Profile.File == "" {
		command += " --nodes " + shell.Quote(s.Engine.Nodes)
	}
	return command
}

// conclude records how the run stands.
func (s *session) conclude(err error) {
	s.outcome, s.err = &Outcome{Summary: s.run.Summary(), Replay: s.replay()}, err
	s.board.Take(s.outcome.Summary)
}
