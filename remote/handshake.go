package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/melbahja/goph"
	"golang.org/x/crypto/ssh"
)

// errKeySeen ends a handshake that was only for the host's key.
var errKeySeen = errors.New("the host's key is right")

// connect logs in to a host, directly or through via. Hosts of one realm are expected to share a password.
func (p *Pool) connect(ctx context.Context, e *endpoint, via *link, realm string) (*link, error) {
	l := &link{endpoint: e, via: via, closed: make(chan struct{}), system: p.needsOpenSSH(ctx, e)}
	err := p.handshake(ctx, l, realm, (*login).builtin)
	if errors.Is(err, errKeySeen) {
		err = p.handshake(ctx, l, realm, (*login).throughOpenSSH)
	} else if err == nil {
		l.keepAlive() // which would cost a master's link
	}
	return l, err
}

// handshake tries again where the host hangs up, which is what a busy sshd does.
func (p *Pool) handshake(ctx context.Context, l *link, realm string, logIn func(*login, net.Conn) (*ssh.Client, error)) error {
	client, err := backoff.Retry(ctx, func() (*ssh.Client, error) {
		client, err := p.try(ctx, l, realm, logIn)
		if !errors.Is(err, errDropped) {
			err = backoff.Permanent(err)
		}
		return client, err
	}, backoff.WithMaxTries(7))
	if err != nil {
		return backoff.LastError(err)
	}
	l.client, l.dial, l.close = &goph.Client{Client: client}, client.DialContext, func() { client.Close() }
	go func() {
		_ = client.Wait()
		close(l.closed)
	}()
	return nil
}

func (p *Pool) try(ctx context.Context, l *link, realm string, logIn func(*login, net.Conn) (*ssh.Client, error)) (*ssh.Client, error) {
	e := l.endpoint
	stream, err := open(ctx, e, l.via)
	if err != nil {
		return nil, err
	}
	handshakeCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	keep := context.AfterFunc(handshakeCtx, func() { stream.Close() })
	login := &login{ctx: ctx, pool: p, link: l, hangUp: cancel, password: p.secrets.attempt("login " + e.get("user") + "@" + realm)}
	login.greeted.Store(l.hostKey != "")
	// Tunnels have no deadlines, so a silent peer is hung up on.
	login.clock = time.AfterFunc(login.patience(), func() { cancel(login.silence()) })
	defer login.clock.Stop()
	client, err := logIn(login, stream)
	login.finish(err == nil)
	if !keep() {
		return nil, context.Cause(handshakeCtx)
	}
	if err == nil {
		return client, nil
	}
	stream.Close()
	err = login.explain(err)
	if command, ok := stream.(commandConn); ok && errors.Is(err, errDropped) {
		if said := command.complaints.String(); said != "" && !hungUp.MatchString(said) {
			return nil, fmt.Errorf("%w by its ProxyCommand: %s", errNoConnection, said)
		}
		p.commands.crowded()
	}
	return nil, err
}

var hungUp = regexp.MustCompile(`exchange_identification|Connection (reset|closed) by`)

func (l *login) builtin(stream net.Conn) (*ssh.Client, error) {
	known, err := l.pool.known.of(l.endpoint)
	if err != nil {
		return nil, err
	}
	conn, channels, requests, err := ssh.NewClientConn(watchedConn{stream, &l.broken}, l.endpoint.keyName(), &ssh.ClientConfig{
		User: l.endpoint.get("user"),
		Auth: l.methods(),
		// Go would otherwise prefer a type of key that is not on file, and call it a changed key.
		HostKeyAlgorithms: known.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if err := known.verify(key); err != nil || l.hostKey != "" && !l.system {
				return err
			}
			if l.hostKey = keyLine(key); l.system {
				return errKeySeen
			}
			l.greeted.Store(true)
			l.clock.Reset(l.patience())
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(conn, channels, requests), nil
}

// watchedConn notes that a connection has broken, which the ssh package takes for a refused key.
type watchedConn struct {
	net.Conn
	broken *atomic.Bool
}

func (c watchedConn) Read(p []byte) (int, error)  { return c.note(c.Conn.Read(p)) }
func (c watchedConn) Write(p []byte) (int, error) { return c.note(c.Conn.Write(p)) }

func (c watchedConn) note(n int, err error) (int, error) {
	if err != nil {
		c.broken.Store(true)
	}
	return n, err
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
	if cause := errors.Unwrap(err); cause != nil && strings.HasPrefix(err.Error(), "ssh: ") {
		return cause
	}
	return err
}
