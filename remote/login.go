package remote

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// loginGrace is how long a stock sshd waits for a login. Slow look-ups, a busy node or a phone's approval can take much of it.
const loginGrace = 2 * time.Minute

// login is the authentication of one handshake.
type login struct {
	ctx  context.Context //nolint:containedctx // ssh's callbacks take none
	pool *Pool
	*link
	clock    *time.Timer
	hangUp   func(error)
	password *attempt
	// greeted is true once the host's key has been seen, and broken once the connection is gone.
	greeted, broken atomic.Bool
	// unlock is the PIN or passphrase that the system's ssh has asked for.
	unlock *attempt
}

var (
	asksForPassword = regexp.MustCompile(`(?i)^\W*(\S+ )?password( for \S+)?:\s*$`)
	asksToUnlock    = regexp.MustCompile(`^Enter (PIN|passphrase) for `)
)

// methods are those that ssh_config allows, in its order.
func (l *login) methods() (methods []ssh.AuthMethod) {
	e := l.endpoint
	on := func(setting string) bool { return e.get(setting) != "no" && e.get(setting) != "false" }
	for name := range strings.SplitSeq(cmp.Or(e.get("preferredauthentications"), "publickey,keyboard-interactive,password"), ",") {
		switch {
		case name == "publickey" && on("pubkeyauthentication"):
			// All keys go in one method, since ssh tries each kind of method once.
			methods = append(methods, ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return l.pool.keys.signers(l), nil }))
		case l.pool.options.Ask == nil:
		case name == "keyboard-interactive" && on("kbdinteractiveauthentication"):
			methods = append(methods, ssh.RetryableAuthMethod(ssh.KeyboardInteractive(l.answer), maxGuesses+maxReused))
		case name == "password" && on("passwordauthentication"):
			methods = append(methods, ssh.RetryableAuthMethod(ssh.PasswordCallback(l.askPassword), maxGuesses+maxReused))
		}
	}
	return methods
}

func (l *login) finish(worked bool) {
	if l.password.finish(worked); l.unlock != nil {
		l.unlock.finish(worked)
	}
}

// patience is how long the host may be silent. As for ssh, ConnectTimeout limits only its greeting.
func (l *login) patience() time.Duration {
	if l.greeted.Load() {
		return max(loginGrace, l.endpoint.timeout(loginGrace))
	}
	return l.endpoint.timeout(time.Minute) // the kernel takes a connection long before a starved sshd gets to it
}

func (l *login) silence() error {
	if l.greeted.Load() {
		return fmt.Errorf("its sshd did not finish the login within %v; see its log and its load, and whether it can look up users and names", l.patience())
	}
	return fmt.Errorf("no SSH greeting within %v; check that sshd is what listens there", l.patience())
}

// pause stops the handshake's clock while the operator types, and returns the function that starts it again.
func (l *login) pause() func() {
	l.clock.Stop()
	return func() { l.clock.Reset(l.patience()) }
}

func (l *login) askPassword() (string, error) {
	if l.broken.Load() {
		return "", io.EOF
	}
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
		switch {
		case asksForPassword.MatchString(question) && !strings.Contains(strings.ToLower(question), "one-time"):
			answers[i], err = l.askPassword()
		case l.system && asksToUnlock.MatchString(question):
			l.unlock = cmp.Or(l.unlock, l.pool.secrets.attempt(question))
			answers[i], err = l.unlock.next(l.ctx, strings.TrimSuffix(shell.Text(question), ": "))
		default:
			text := shell.Text(strings.Join(strings.Fields(instruction+" "+question), " "))
			answers[i], err = l.pool.secrets.once(l.ctx, l.endpoint.name+" asks: "+strings.TrimSuffix(text, ":"))
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}
