package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/melbahja/goph"
	"golang.org/x/crypto/ssh"
)

// A link is given up after this much silence.
const (
	keepaliveEvery   = 10 * time.Second
	keepaliveTimeout = 45 * time.Second
)

// link is one authenticated SSH connection.
type link struct {
	client   *goph.Client
	endpoint *endpoint
	via      *link
	hostKey  string
	closed   chan struct{}
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	close    func()
	// system is true where the system's ssh has logged in.
	system bool
	// carrier is true once hosts are reached through it.
	carrier atomic.Bool
}

// refusedError is a login that the server turned down. Trying again cannot help, and can get the operator banned.
type refusedError struct{ user, remedy string }

func (e *refusedError) Error() string { return "login as " + e.user + " was refused; " + e.remedy }

var (
	errNoConnection = errors.New("cannot connect")
	errDropped      = errors.New("its sshd dropped the connection before login; see its log, MaxStartups and any ban of this address")
)

// open returns the byte stream to a host's sshd.
func open(ctx context.Context, e *endpoint, via *link) (net.Conn, error) {
	dial, route := new(net.Dialer).DialContext, "at "+e.address()
	if e.get("hostname") == e.name { // without the name, nodes that fail alike share one line
		route = "to port " + e.get("port")
	}
	if via != nil {
		dial, route = via.dial, "through "+via.endpoint.name
	} else if command := e.get("proxycommand"); command != "" {
		return spawn(exec.CommandContext(context.WithoutCancel(ctx), "sh", "-c", "exec "+e.expand(command)))
	}
	limit := e.timeout(20 * time.Second)
	dialCtx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := dial(dialCtx, "tcp", e.address())
	if err == nil || ctx.Err() != nil {
		return conn, ctx.Err()
	}
	cause, remedy := err.Error(), "check its name and port, and that it is up"
	if rejected, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		cause = strings.ToLower(rejected.Message)
		if rejected.Reason == ssh.Prohibited {
			cause, remedy = "the jump host does not forward connections", "allow it with AllowTcpForwarding there"
		}
	} else if dialCtx.Err() != nil {
		cause = fmt.Sprint("no answer in ", limit)
	} else if _, innermost, found := strings.CutLast(cause, ": "); found {
		cause = innermost
	}
	return nil, fmt.Errorf("%w %s: %s; %s", errNoConnection, route, cause, remedy)
}

// keepAlive closes a link whose peer has gone silent. Any reply shows life, a refusal too.
func (l *link) keepAlive() {
	time.AfterFunc(keepaliveEvery, func() {
		if l.alive() {
			defer time.AfterFunc(keepaliveTimeout, l.close).Stop()
			_, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil)
			l.keepAlive()
		}
	})
}

func (l *link) alive() bool {
	if l == nil {
		return false
	}
	select {
	case <-l.closed:
		return false
	default:
		return true
	}
}
