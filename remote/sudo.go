package remote

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// sudo is what a node's sudo has turned out to need.
type sudo struct {
	// password is a line of input, or nothing.
	password string
	terminal bool
}

var (
	wantsPassword = regexp.MustCompile(`(?i)password is required|authentication is required`)
	wantsTerminal = regexp.MustCompile(`must have a tty`)
)

// wrap makes a command line run as root. Any login shell can parse the result.
func (s sudo) wrap(line string) string {
	flags := "-n "
	if s.password != "" {
		flags = "-k -S -p '' " // with -k, sudo always reads the password, which therefore never reaches the script
	}
	if line = "env LC_ALL=C sudo " + flags + line; !s.terminal {
		return line
	}
	// requiretty is content with a controlling terminal, so the streams go round it and stay binary and apart.
	return `sh -c 'SHELL=/bin/sh script -qec "$0 <&3 >&4 2>&5" /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null' ` + shell.Quote(line)
}

// asRoot calls run with a command line and the start of its input, until they get it to run as root.
func (c *Conn) asRoot(ctx context.Context, line string, run func(line, input string) (began bool, err error)) error {
	c.mu.Lock()
	s := c.sudo
	c.mu.Unlock()
	wrapped := line
	if c.User() != "root" && !c.Unprivileged() {
		wrapped = s.wrap(line)
	}
	began, err := run(wrapped, s.password)
	exit, exited := errors.AsType[*ExitError](err)
	switch {
	case began || err != nil && !exited:
		return err
	case !exited || wrapped == line:
		return errors.New("the login does not run commands; check its shell and any ForceCommand")
	case !s.terminal && wantsTerminal.MatchString(exit.Stderr):
		s.terminal = true
	case s.password == "" && wantsPassword.MatchString(exit.Stderr):
		if s.password, err = c.learnSudoPassword(ctx, s); err != nil {
			return err
		}
	default:
		return fmt.Errorf("cannot become root: %s; log in as root, or as a user with sudo", exit.Error())
	}
	c.mu.Lock()
	c.sudo = s
	c.mu.Unlock()
	return c.asRoot(ctx, line, run)
}

// learnSudoPassword tries passwords with nothing after them, so that sudo cannot take a script for further guesses.
func (c *Conn) learnSudoPassword(ctx context.Context, s sudo) (string, error) {
	user := c.User()
	question := fmt.Sprintf("sudo password for %s@%s", user, c.endpoint.name)
	password, err := c.pool.secrets.find(ctx, "login "+user+"@nodes", question, func(password string) (bool, error) {
		s.password = password + "\n"
		_, err := c.session(ctx, s.wrap("true"), s.password, Command{})
		if exit, ok := errors.AsType[*ExitError](err); ok && !strings.Contains(exit.Stderr, "sudoers") {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return "", fmt.Errorf("sudo needs a password, and %w; run hpcsetup in a terminal as a user with sudo, or allow NOPASSWD", err)
	}
	return password + "\n", nil
}
