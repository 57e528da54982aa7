package remote

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/melbahja/goph"
	"golang.org/x/crypto/ssh"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// openSession waits its turn where sshd allows fewer sessions than usual.
func (c *Conn) openSession(ctx context.Context, line string) (*goph.Cmd, error) {
	for wait := 20 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		cmd, err := c.client.Command(line)
		if _, full := errors.AsType[*ssh.OpenChannelError](err); !full || c.open.Load() == 0 && wait == time.Second {
			return cmd, err
		}
		c.closeIdleShell()
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// session runs one command line, and reports whether our script got to start.
// Only then does it read the command's Stdin, so that an attempt which sudo turns away takes none of it.
func (c *Conn) session(ctx context.Context, line, input string, command Command) (began bool, err error) {
	if err := c.sessions.Acquire(ctx, 1); err != nil {
		return false, context.Cause(ctx)
	}
	defer c.sessions.Release(1)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cmd, err := c.openSession(ctx, line)
	if err != nil {
		return false, cmp.Or(context.Cause(ctx), fmt.Errorf("%w: %w", ErrLost, err))
	}
	c.open.Add(1)
	defer c.open.Add(-1)
	defer cmd.Close()
	var stderr tail
	stdin, _ := cmd.StdinPipe() // these fail only after Start
	stdout, _ := cmd.StdoutPipe()
	complaints, _ := cmd.StderrPipe()
	// sshd keeps a closed session open until its processes end, so a cancelled one is not waited for.
	output, relay := io.Pipe()
	defer context.AfterFunc(ctx, func() { output.CloseWithError(context.Cause(ctx)) })()
	if err := cmd.Start(); err != nil {
		return false, fmt.Errorf("%w: %w", ErrLost, err)
	}
	running := make(chan struct{})
	go func() {
		_, err := io.WriteString(stdin, input)
		if command.Stdin != nil && err == nil {
			select {
			case <-running:
				err = pass(stdin, command.Stdin)
			case <-ctx.Done():
			}
		}
		switch {
		case err != nil && !errors.Is(err, io.EOF): // EOF: the script has ended
			cancel(err)
		case command.Tethered:
			beat(ctx, func() error {
				_, err := io.WriteString(stdin, ".")
				return err
			})
		default:
			stdin.Close()
		}
	}()
	exit, complained := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(complained)
		_, _ = trickle(&stderr, complaints)
	}()
	go func() {
		_, _ = trickle(relay, stdout)
		<-complained
		exit <- cmd.Wait()
		relay.Close()
	}()
	defer output.Close()
	if began, err = deliver(bufio.NewReader(output), command, running); err != nil {
		return began, cmp.Or(context.Cause(ctx), err)
	}
	err = <-exit
	if failure, ok := errors.AsType[*ssh.ExitError](err); ok {
		return began, &ExitError{Status: failure.ExitStatus(), Stderr: stderr.String()}
	} else if err != nil {
		return began, ErrLost
	}
	return began, nil
}

// trickle is io.Copy with a small buffer. Most of a thousand nodes' sessions are idle.
func trickle(to io.Writer, from io.Reader) (int64, error) {
	return io.CopyBuffer(to, from, make([]byte, 2<<10))
}

// pass sends bulk in full packets, and anything less as a trickle.
func pass(to io.Writer, from io.Reader) error {
	const little = 64 << 10
	n, err := trickle(to, io.LimitReader(from, little))
	if n == little && err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

// deliver hands on what follows the start marker, at which it closes running.
func deliver(output *bufio.Reader, command Command, running chan struct{}) (began bool, err error) {
	for {
		line, _, err := output.ReadLine()
		switch {
		case errors.Is(err, io.EOF):
			return began, nil
		case err != nil:
			return began, err
		case began && command.Line != nil:
			command.Line(shell.Text(string(line)))
		case !began && string(line) == started:
			close(running)
			if began = true; command.Stdout != nil {
				_, err := io.Copy(command.Stdout, output)
				return true, err
			}
		}
	}
}

// tail keeps the end of a stream.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-2000):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return shell.Complaint(t.kept)
}
