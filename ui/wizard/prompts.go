package wizard

import (
	"context"
	"errors"

	"charm.land/huh/v2"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

// promptMsg puts a screen over the current one until it is answered.
type promptMsg struct{ screen }

// operator answers the engine's questions inside the wizard.
type operator struct{ show func(context.Context, screen) }

func (o operator) Secret(ctx context.Context, question string) (string, error) {
	var secret string
	if !o.ask(ctx, func(decided func(bool)) screen {
		f := newForm(func() { decided(true) }, huh.NewInput().Title(question).EchoMode(huh.EchoModePassword).Value(&secret))
		f.left = func() { decided(false) }
		return f.saying("It is kept in memory only, for this run.")
	}) {
		return "", errors.New("it was not given")
	}
	return secret, nil
}

func (o operator) Trust(ctx context.Context, keys []*remote.UnknownHostKey) bool {
	return o.confirm(ctx, "trust these keys", "leave these hosts out", func(int) []string { return text.HostKeys(keys) })
}

func (o operator) Accept(ctx context.Context, files []event.Unverified) bool {
	return o.confirm(ctx, "accept these downloads", "change nothing", func(width int) []string { return text.Unverified(files, width) })
}

func (o operator) MayReboot(ctx context.Context, nodes []string) bool {
	return o.confirm(ctx, "reboot them", "install, and leave them pending", func(width int) []string { return text.Reboots(nodes, width) })
}

func (o operator) confirm(ctx context.Context, yes, no string, lines func(width int) []string) bool {
	return o.ask(ctx, func(decided func(bool)) screen {
		// Not Enter, which is pressed without reading.
		p := newPage(hint("y", yes), lines)
		p.refuse, p.decided = no, decided
		return p
	})
}

func (o operator) ask(ctx context.Context, open func(decided func(bool)) screen) bool {
	answer := make(chan bool, 1)
	o.show(ctx, open(func(accepted bool) {
		select {
		case answer <- accepted:
		default:
		}
	}))
	select {
	case accepted := <-answer:
		return accepted
	case <-ctx.Done():
		return false
	}
}
