package remote

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// login is the authentication of one handshake.
type login struct {
	ctx      context.Context //nolint:containedctx // ssh's callbacks take none
	pool     *Pool
	endpoint *endpoint
	clock    *time.Timer
	password *attempt
}

var asksForPassword = regexp.MustCompile(`(?i)^\W*(\S+ )?password( for \S+)?:\s*$`)

func (l *login) methods() []ssh.AuthMethod {
	// All keys go in one method, since ssh tries each kind of method once.
	methods := []ssh.AuthMethod{ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return l.pool.keys.signers(l), nil })}
	if l.pool.options.Ask == nil {
		return methods
	}
	return append(methods,
		ssh.RetryableAuthMethod(ssh.KeyboardInteractive(l.answer), maxGuesses+1),
		ssh.RetryableAuthMethod(ssh.PasswordCallback(l.askPassword), maxGuesses+1))
}

// pause stops the handshake's clock, and returns the function that starts it again.
func (l *login) pause() func() {
	l.clock.Stop()
	return func() { l.clock.Reset(l.endpoint.timeout()) }
}

func (l *login) askPassword() (string, error) {
	defer l.pause()()
	user := l.endpoint.get("user")
	password, err := l.password.next(l.ctx, fmt.Sprintf("Password for %s@%s", user, l.endpoint.name))
	if err != nil {
		return "", &refusedError{user, "it needs a password, and " + err.Error()}
	}
	return password, nil
}

func (l *login) answer(_, instruction string, questions []string, _ []bool) (answers []string, err error) {
	defer l.pause()()
	answers = make([]string, len(questions))
	for i, question := range questions {
		if asksForPassword.MatchString(question) && !strings.Contains(strings.ToLower(question), "one-time") {
			answers[i], err = l.askPassword()
		} else {
			text := shell.Text(strings.Join(strings.Fields(instruction+" "+question), " "))
			answers[i], err = l.pool.secrets.once(l.ctx, l.endpoint.name+" asks: "+strings.TrimSuffix(text, ":"))
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}
