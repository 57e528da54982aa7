package cli

import (
	"context"
	"errors"
	"os"

	"charm.land/huh/v2"
	"golang.org/x/term"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/ui/plain"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func canPrompt() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

func hasScreen() bool {
	return isTerminal(os.Stdin) && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb"
}

// terminal asks the engine's questions between lines of output. Ctrl-C at a prompt calls interrupt.
type terminal struct{ interrupt func() }

func (t terminal) Secret(ctx context.Context, question string) (secret string, err error) {
	err = t.ask(ctx, huh.NewInput().Title(question).EchoMode(huh.EchoModePassword).Value(&secret))
	return secret, err
}

func (t terminal) Trust(ctx context.Context, keys []*remote.UnknownHostKey) (trusted bool) {
	plain.Print(os.Stderr, text.HostKeys(keys)...)
	return t.ask(ctx, huh.NewConfirm().Title("Trust these keys?").Value(&trusted)) == nil && trusted
}

func (t terminal) ask(ctx context.Context, field huh.Field) error {
	err := huh.NewForm(huh.NewGroup(field)).WithTheme(text.FormTheme).WithOutput(os.Stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) {
		t.interrupt()
	}
	return err
}
