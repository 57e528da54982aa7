package wizard

import (
	"context"
	"fmt"
	"os"
	"sync"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/ui/plain"
)

// reciter is a screen that can also be had line by line, as a screen reader or a dumb terminal needs it. It reports whether to go on.
type reciter interface {
	recite(ctx context.Context) bool
}

// recite goes through the stages with no cursor movement. There is no way back, but to start again from the draft.
func (s *session) recite() {
	var turn sync.Mutex
	s.Engine.Emit, s.Engine.Operator = plain.Lines(os.Stdout), operator{func(ctx context.Context, prompt screen) {
		turn.Lock()
		defer turn.Unlock()
		prompt.(reciter).recite(ctx)
	}}
	for _, stage := range stages {
		if stage.question && s.Replay {
			continue
		}
		if screen := stage.open(s); screen != nil && (!screen.(reciter).recite(s.ctx) || s.ctx.Err() != nil) {
			return
		}
	}
}

// askLine gives up on a question that is interrupted, since reading from the terminal cannot be.
func askLine(ctx context.Context, field huh.Field) bool {
	answered := make(chan error, 1)
	go func() {
		field.Focus()
		answered <- field.RunAccessible(os.Stdout, os.Stdin)
	}()
	select {
	case err := <-answered:
		plain.Print(os.Stdout, "")
		return err == nil
	case <-ctx.Done():
		return false
	}
}

func agrees(ctx context.Context, question string) (yes bool) {
	return askLine(ctx, huh.NewConfirm().Title(question).Value(&yes).WithTheme(plainTheme)) && yes
}

var plainTheme = huh.ThemeFunc(func(bool) *huh.Styles { return &huh.Styles{} })

func (f *form) recite(ctx context.Context) bool {
	plain.Print(os.Stdout, f.intro(80)...)
	for _, field := range f.fields {
		if now, isText := field.GetValue().(string); isText && now != "" && isInput(field) {
			plain.Print(os.Stdout, fmt.Sprintf("Enter alone keeps %q.", now))
		}
		if !askLine(ctx, field) {
			f.left()
			return false
		}
	}
	f.done()
	return true
}

func (p *page) recite(ctx context.Context) bool {
	plain.Print(os.Stdout, p.lines(80)...)
	accepted := agrees(ctx, "Do you want to "+p.accept.Help().Desc+"?")
	p.decided(accepted)
	return accepted
}

func (r *review) recite(ctx context.Context) bool { return r.page.recite(ctx) && r.name.recite(ctx) }

func (w *work) recite(ctx context.Context) bool {
	err := w.do(ctx)
	if err != nil && ctx.Err() == nil && w.offline != nil {
		if plain.Print(os.Stdout, err.Error()); agrees(ctx, "Write the profile without the cluster?") {
			w.offline()
			return true
		}
	}
	if err != nil {
		w.session.err = err
	}
	return err == nil
}

func (i *install) recite(ctx context.Context) bool {
	i.session.conclude(i.do(ctx))
	return true
}
