package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unique"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// maxOutput bounds what one node can make the workstation hold.
const maxOutput = 32 << 20

// answering reads scripts by their length, less the start that each shares with the last, which is mostly its functions.
// It ends each one's output with $end, its status and its complaints on one line.
const answering = `exec 3>&1
script=
while read -r shared length; do
	script=$(printf "%.${shared}s" "$script"; exec dd bs="$length" count=1 iflag=fullblock status=none)
	set +e
	complaints=$( (set -e; eval "$script") 2>&1 >&3 3>&- </dev/null)
	status=$?
	[ $status = 0 ] && complaints= || complaints=$(printf %s "$complaints" | tail -n 3 | tr '\n' '\036')
	printf '%s %s %s\n' "$end" $status "$complaints"
done
`

// rootShell is a session that stays open for one script after another. A new session and its sudo cost more than most scripts do.
type rootShell struct {
	scripts *io.PipeWriter
	// last is interned, since nodes are mostly asked the same.
	last  unique.Handle[string]
	end   []byte
	close func()

	// pending is the output so far, in which the end is not before searched.
	pending  []byte
	searched int
	answers  chan answer
}

type answer struct {
	output string
	err    error
	// last is true if the shell has gone.
	last bool
}

// Output runs a script as root and returns what it printed, which is untrusted.
func (c *Conn) Output(ctx context.Context, script string) (string, error) {
	var sh *rootShell
	select {
	case sh = <-c.idleShell:
	default:
		sh = c.openShell(ctx)
	}
	shared, last := 0, sh.last.Value()
	for shared < min(len(script), len(last)) && script[shared] == last[shared] {
		shared++
	}
	sh.last = unique.Make(strings.TrimRight(script, "\n")) // as the shell keeps it
	go func() { _, _ = fmt.Fprintf(sh.scripts, "%d %d\n%s\n", shared, len(script)-shared+1, script[shared:]) }()
	select {
	case <-ctx.Done():
		sh.close()
		return "", context.Cause(ctx)
	case a := <-sh.answers:
		if a.last {
			sh.close()
		} else {
			c.keep(sh)
		}
		return a.output, a.err
	}
}

func (c *Conn) keep(sh *rootShell) {
	select {
	case c.idleShell <- sh:
	default:
		sh.close()
	}
}

func (c *Conn) openShell(ctx context.Context) *rootShell {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	scripts, writer := io.Pipe()
	sh := &rootShell{scripts: writer, last: unique.Make(""), end: []byte(rand.Text()), answers: make(chan answer, 2)}
	sh.close = func() {
		cancel()
		writer.Close()
	}
	go func() {
		err := c.Run(ctx, Command{Script: shell.Set("end", string(sh.end)) + answering, Stdin: scripts, Stdout: sh})
		if err == nil {
			err = ErrLost
		}
		sh.answers <- answer{err: err, last: true}
	}()
	return sh
}

// Write takes the shell's output.
func (sh *rootShell) Write(p []byte) (int, error) {
	if sh.pending = append(sh.pending, p...); len(sh.pending) > maxOutput {
		return 0, errors.New("the node sent more than 32 MB where little was expected")
	}
	at := bytes.Index(sh.pending[sh.searched:], sh.end)
	if at < 0 {
		sh.searched = max(0, len(sh.pending)-len(sh.end))
		return len(p), nil
	}
	sh.searched += at
	trailer, _, whole := strings.Cut(string(sh.pending[sh.searched+len(sh.end):]), "\n")
	if !whole {
		return len(p), nil
	}
	a := answer{output: string(sh.pending[:sh.searched])}
	if status, complaints, _ := strings.Cut(strings.TrimSpace(trailer), " "); status != "0" {
		code, _ := strconv.Atoi(status)
		a.err = &ExitError{Status: code, Stderr: shell.Text(strings.ReplaceAll(complaints[max(0, len(complaints)-2000):], "\x1e", "; "))}
	}
	sh.pending, sh.searched = nil, 0
	select {
	case sh.answers <- a:
		return len(p), nil
	default:
		return 0, errors.New("the node answered what it was not asked")
	}
}
