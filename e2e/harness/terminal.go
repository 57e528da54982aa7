package harness

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"charm.land/cvt"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Keys to type.
const (
	Enter = "\r"
	Esc   = "\x1b"
	Tab   = "\t"
	Down  = "\x1b[B"
	CtrlC = "\x03"
	CtrlU = "\x15"
)

// Terminal is hpcsetup in a real pseudo-terminal of 80x24, and the screen that it draws.
type Terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	keys   *os.File
	screen *cvt.SafeEmulator
	drawn  chan struct{}
}

// Open starts hpcsetup.
func Open(t testing.TB, args ...string) *Terminal {
	t.Helper()
	term := &Terminal{t: t, cmd: exec.CommandContext(t.Context(), Program, args...), screen: cvt.NewSafeEmulator(80, 24), drawn: make(chan struct{})}
	term.cmd.Env = append(os.Environ(), "TERM=xterm-256color")
	var err error
	term.keys, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: 80, Rows: 24})
	require.NoError(t, err)
	t.Cleanup(func() { term.keys.Close() })
	go func() { _, _ = io.Copy(term.keys, term.screen) }() // the terminal's answers to queries
	go func() {
		defer close(term.drawn)
		_, _ = io.Copy(term.screen, term.keys)
	}()
	return term
}

// Screen is the text that is showing.
func (term *Terminal) Screen() string { return ansi.Strip(term.screen.Render()) }

// Expect waits until the screen shows all the texts.
func (term *Terminal) Expect(texts ...string) *Terminal {
	term.t.Helper()
	for _, text := range texts {
		Until(term.t, func() bool {
			select {
			case <-term.drawn:
				require.Contains(term.t, term.Screen(), text, "the program has ended")
			default:
			}
			return strings.Contains(term.Screen(), text)
		}, func() string { return text + " is not in\n" + term.Screen() })
	}
	return term
}

// Type sends keys as fast as a paste.
func (term *Terminal) Type(keys ...string) *Terminal {
	term.t.Helper()
	_, err := term.keys.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
	return term
}

// Exits waits for the program, which must end with that code and off the alternate screen.
func (term *Terminal) Exits(code int) Result {
	term.t.Helper()
	<-term.drawn
	_ = term.cmd.Wait()
	result := ended(term.t, term.cmd, term.Screen(), "").Exits(code)
	require.False(term.t, term.screen.IsAltScreen(), "the terminal was not restored")
	return result
}
