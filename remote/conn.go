package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
	"golang.org/x/sync/semaphore"
)

// maxSessions stays under sshd's default MaxSessions, with room for sessions that are still closing.
const maxSessions = 8

// Conn is a connection to one node.
type Conn struct {
	*link
	pool      *Pool
	sessions  *semaphore.Weighted
	idleShell chan *rootShell

	open   atomic.Int32
	leased atomic.Bool

	mu   sync.Mutex
	sudo sudo
}

func newConn(pool *Pool, link *link) *Conn {
	return &Conn{link: link, pool: pool, sessions: semaphore.NewWeighted(maxSessions), idleShell: make(chan *rootShell, 1)}
}

// HostKey is the key that the node proved it holds, and that known_hosts vouched for.
func (c *Conn) HostKey() string { return c.hostKey }

// User is who logged in.
func (c *Conn) User() string { return c.endpoint.get("user") }

// Unprivileged reports whether scripts run as User, where they otherwise run as root.
func (c *Conn) Unprivileged() bool {
	return c.pool.options.Suffices != nil && c.pool.options.Suffices(c.User())
}

// Alive reports whether the connection still stands.
func (c *Conn) Alive() bool { return c.alive() }

// Close ends the connection, unless other nodes are reached through it. Jobs on the node go on.
func (c *Conn) Close() {
	if !c.carrier.Load() {
		c.close()
	}
	c.closeIdleShell()
}

func (c *Conn) closeIdleShell() {
	select {
	case sh := <-c.idleShell:
		sh.close()
	default:
	}
}

// Redial logs in to the same node afresh, allowing for the moment in which a reloaded sshd does not listen.
func (c *Conn) Redial(ctx context.Context) (*Conn, error) {
	soon := backoff.NewExponentialBackOff()
	soon.InitialInterval, soon.Multiplier = 50*time.Millisecond, 2
	conn, err := backoff.Retry(ctx, func() (*Conn, error) {
		fresh, err := c.pool.dialNode(ctx, c.endpoint, true)
		if !errors.Is(err, errNoConnection) {
			err = backoff.Permanent(err)
		}
		return fresh, err
	}, backoff.WithBackOff(soon), backoff.WithMaxTries(7))
	return conn, backoff.LastError(err)
}

// Carries reports whether this node is a jump host on the way to another.
func (c *Conn) Carries(other *Conn) bool { return c.nextHop(other) != nil }

// Forwards checks that this connection can open the tunnel by which the other node is reached.
func (c *Conn) Forwards(ctx context.Context, other *Conn) error {
	tunnel, err := open(ctx, c.nextHop(other).endpoint, c.link)
	if err != nil {
		return fmt.Errorf("%s: %w", other.endpoint.name, err)
	}
	return tunnel.Close()
}

func (c *Conn) nextHop(other *Conn) *link {
	for hop := other.link; hop.via != nil; hop = hop.via {
		if hop.via.hostKey == c.hostKey && other != c {
			return hop
		}
	}
	return nil
}
