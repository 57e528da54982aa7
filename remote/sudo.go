package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

const (
	sudoWithout = "sudo -n "
	// With -k, sudo always reads the password, which therefore never reaches the script.
	sudoWith = "sudo -k -S -p '' "
)

// asRoot calls run with what must precede its command line and its input for it to run as root.
func (c *Conn) asRoot(ctx context.Context, run func(sudo, password string) (began bool, err error)) error {
	c.mu.Lock()
	password := c.sudoPassword
	c.mu.Unlock()
	sudo, typed := sudoWithout, ""
	if c.User() == "root" || c.Unprivileged() {
		sudo = ""
	} else if password != nil {
		sudo, typed = sudoWith, *password+"\n"
	}
	began, err := run(sudo, typed)
	exit, exited := errors.AsType[*ExitError](err)
	switch {
	case began || err != nil && !exited:
		return err
	case !exited || sudo == "":
		return errors.New("the login does not run commands; check its shell and any ForceCommand")
	case password != nil || !strings.Contains(strings.ToLower(exit.Stderr), "passw"):
		return fmt.Errorf("cannot become root: %s; log in as root, or as a user with sudo", exit.Error())
	}
	if err := c.learnSudoPassword(ctx); err != nil {
		return err
	}
	return c.asRoot(ctx, run)
}

// learnSudoPassword tries passwords with nothing after them, so that sudo cannot take a script for further guesses.
func (c *Conn) learnSudoPassword(ctx context.Context) error {
	user := c.User()
	question := fmt.Sprintf("sudo password for %s@%s", user, c.endpoint.name)
	password, err := c.pool.secrets.find(ctx, "login "+user+"@nodes", question, func(password string) (bool, error) {
		_, err := c.session(ctx, sudoWith+"true", password+"\n", Command{})
		if exit, ok := errors.AsType[*ExitError](err); ok && !strings.Contains(exit.Stderr, "sudoers") {
			return false, nil
		}
		return err == nil, err
	})
	if err != nil {
		return fmt.Errorf("sudo needs a password, and %w; run hpcsetup in a terminal as a user with sudo, or allow NOPASSWD", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sudoPassword = &password
	return nil
}
