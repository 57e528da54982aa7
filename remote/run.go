package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Command is a POSIX shell script to run as root. In it, $1 is SSH_CONNECTION.
type Command struct {
	Script string
	Stdin  io.Reader
	// Stdout gets the script's output as it is. Without it, Line gets each line, made safe for a terminal.
	Stdout io.Writer
	Line   func(string)
	// Tethered ends the script's processes when the session ends. It excludes Stdin.
	Tethered bool
}

// ExitError is a script's failure.
type ExitError struct {
	Status int
	// Stderr holds the last lines that it complained of.
	Stderr string
}

func (e *ExitError) Error() string { return cmp.Or(e.Stderr, fmt.Sprint("exit status ", e.Status)) }

// ErrLost is returned when a connection ends under a command.
var ErrLost = errors.New("the connection was lost")

// started divides what the login's start-up files print from the script's output.
const started = "::hpcsetup::"

// tether also ends them when our heartbeat stops, since a node does not notice a link that was cut.
var tether = fmt.Sprintf("exec 9<&0 </dev/null\n{ while [ \"$(timeout --foreground %.0f head -c 1 <&9)\" ]; do :; done; kill 0; } >/dev/null 2>&1 &\n", silence.Seconds())

// Run runs a command and waits for it.
func (c *Conn) Run(ctx context.Context, command Command) error {
	if command.Tethered {
		command.Script = tether + command.Script
	}
	// The braces make a script that was cut short a syntax error, so that none of it runs.
	script := "{\nprintf '\\n" + started + "\\n'\nset -eu\numask 022\ncd /\n" +
		"export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n" + command.Script + "\n}\n"
	// Any login shell can parse this line. The script follows on standard input, which keeps it out of the process list.
	unpack := ""
	if len(script) > shell.Long {
		script, unpack = string(shell.Gzip(script)), " | gzip -d"
	}
	line := fmt.Sprintf(`sh -c 'eval "$(dd bs=%d count=1 iflag=fullblock status=none%s)"' sh "$SSH_CONNECTION"`, len(script), unpack)
	return c.asRoot(ctx, line, func(line, password string) (bool, error) {
		return c.session(ctx, line, password+script, command)
	})
}
