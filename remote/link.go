package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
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
}

// refusedError is a login that the server turned down. Trying again cannot help, and can get the operator banned.
type refusedError struct{ user, remedy string }

func (e *refusedError) Error() string { return "login as " + e.user + " was refused; " + e.remedy }

var (
	errNoConnection = errors.New("cannot connect")
	errDropped      = errors.New("its sshd dropped the connection before login; see its log, MaxStartups and any ban of this address")
)

// connect logs in to a host, directly or through via. Hosts of one realm are expected to share a password.
func (p *Pool) connect(ctx context.Context, e *endpoint, via *link, realm string) (*link, error) {
	return backoff.Retry(ctx, func() (*link, error) {
		l, err := p.handshake(ctx, e, via, realm)
		if !errors.Is(err, errDropped) { // which is what a busy sshd does
			err = backoff.Permanent(err)
		}
		return l, err
	}, backoff.WithMaxTries(4))
}

func (p *Pool) handshake(ctx context.Context, e *endpoint, via *link, realm string) (*link, error) {
	known, err := p.known.of(e)
	if err != nil {
		return nil, err
	}
	conn, err := open(ctx, e, via)
	if err != nil {
		return nil, err
	}
	// Tunnels have no deadlines, so a silent peer is hung up on. The clock stops while the operator types.
	handshakeCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := time.AfterFunc(e.timeout(), func() {
		cancel(fmt.Errorf("no SSH greeting or login within %v; check that sshd is what listens there", e.timeout()))
	})
	defer clock.Stop()
	keep := context.AfterFunc(handshakeCtx, func() { conn.Close() })
	login := &login{ctx: ctx, pool: p, endpoint: e, clock: clock, password: p.secrets.attempt("login " + e.get("user") + "@" + realm)}

	l := &link{endpoint: e, via: via, closed: make(chan struct{})}
	client, channels, requests, err := ssh.NewClientConn(conn, e.keyName(), &ssh.ClientConfig{
		User: e.get("user"),
		Auth: login.methods(),
		// Go would otherwise prefer a type of key that is not on file, and call it a changed key.
		HostKeyAlgorithms: known.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if l.hostKey == "" {
				l.hostKey = keyLine(key)
			}
			return known.verify(key)
		},
	})
	login.password.finish(err == nil)
	if !keep() {
		return nil, context.Cause(handshakeCtx)
	}
	if err != nil {
		return nil, login.explain(err)
	}
	l.client = &goph.Client{Client: ssh.NewClient(client, channels, requests)}
	go func() {
		_ = l.client.Wait()
		close(l.closed)
	}()
	go l.keepAlive()
	return l, nil
}

func (l *login) explain(err error) error {
	switch {
	case strings.Contains(err.Error(), "unable to authenticate"), strings.Contains(err.Error(), "Too many authentication failures"):
		remedy := "check the user, and that your key is authorized there"
		if l.pool.options.Ask == nil {
			remedy += " (passwords need a terminal)"
		}
		return &refusedError{l.endpoint.get("user"), remedy}
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, io.ErrClosedPipe):
		return errDropped
	}
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}

// open returns the byte stream to a host's sshd.
func open(ctx context.Context, e *endpoint, via *link) (net.Conn, error) {
	dial, route := new(net.Dialer).DialContext, "at "+e.address()
	if e.get("hostname") == e.name { // without the name, nodes that fail alike share one line
		route = "to port " + e.get("port")
	}
	if via != nil {
		dial, route = via.client.DialContext, "through "+via.endpoint.name
	} else if command := e.get("proxycommand"); command != "" {
		return spawn(context.WithoutCancel(ctx), e.expand(command))
	}
	dialCtx, cancel := context.WithTimeout(ctx, e.timeout())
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
		cause = fmt.Sprint("no answer in ", e.timeout())
	} else if i := strings.LastIndex(cause, ": "); i >= 0 {
		cause = cause[i+2:]
	}
	return nil, fmt.Errorf("%w %s: %s; %s", errNoConnection, route, cause, remedy)
}

// spawn runs a ProxyCommand, which ends when the connection is closed.
func spawn(ctx context.Context, command string) (net.Conn, error) {
	ours, theirs := net.Pipe()
	cmd := exec.CommandContext(ctx, "sh", "-c", "exec "+command)
	cmd.Stdout = theirs
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	go func() {
		_, _ = io.Copy(stdin, theirs)
		_ = cmd.Process.Signal(syscall.SIGHUP)
	}()
	go func() {
		_ = cmd.Wait()
		theirs.Close()
	}()
	return ours, nil
}

// keepAlive closes a link whose peer has gone silent. Any reply shows life, a refusal too.
func (l *link) keepAlive() {
	for {
		select {
		case <-l.closed:
			return
		case <-time.After(keepaliveEvery):
			giveUp := time.AfterFunc(keepaliveTimeout, l.close)
			_, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil)
			giveUp.Stop()
		}
	}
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

func (l *link) close() { _ = l.client.Close() }
