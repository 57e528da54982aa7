package cli

import (
	"context"
	"errors"
	"os"

	"charm.land/huh/v2"
	"golang.org/x/term"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func canPrompt() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

func canConverse() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// accessibleVariable, if it has a value, has every question asked line by line. --accessible sets it.
const accessibleVariable = "ACCESSIBLE"

func accessible() bool { return os.Getenv(accessibleVariable) != "" || os.Getenv("TERM") == "dumb" }

func hasScreen() bool { return canConverse() && !accessible() }

// terminal asks the engine's questions between lines of output. Ctrl-C at a prompt calls interrupt.
type terminal struct{ interrupt func() }

func (t terminal) Secret(ctx context.Context, question string) (secret string, err error) {
	err = t.ask(ctx, huh.NewInput().Title(question).EchoMode(huh.EchoModePassword).Value(&secret))
	return secret, err
}

func (t terminal) Trust(ctx context.Context, keys []*remote.UnknownHostKey) bool {
	return t.confirm(ctx, text.HostKeys(keys), "Trust these keys?")
}

func (t terminal) Accept(ctx context.Context, files []event.Unverified) bool {
	return t.confirm(ctx, text.Unverified(files, 0), "Accept these downloads?")
}

func (t terminal) MayReboot(ctx context.Context, nodes []string) bool {
	return t.confirm(ctx, text.Reboots(nodes, 0), "Reboot them?")
}

func (t terminal) confirm(ctx context.Context, lines []string, question string) (agreed bool) {
	plain.Print(os.Stderr, lines...)
	return t.ask(ctx, huh.NewConfirm().Title(question).Value(&agreed)) == nil && agreed
}

func (t terminal) ask(ctx context.Context, field huh.Field) error {
	err := huh.NewForm(huh.NewGroup(field)).WithTheme(text.FormTheme).WithOutput(os.Stderr).WithAccessible(accessible()).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		t.interrupt()
	}
	return err
}
