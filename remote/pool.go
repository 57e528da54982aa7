// Package remote reaches nodes over SSH as the operator would, and runs scripts on them as root.
// Sessions and key files go through goph; dialling and jump chains are ours, as goph has neither jumps nor contexts.
package remote

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Options override the operator's ssh_config.
type Options struct {
	Config, User string
	Jump         []string
	// Suffices, if set, picks the logins whose scripts run as they are, and not as root.
	Suffices func(user string) bool
	// Ask gets a password, passphrase or code from the operator. It is nil where nobody can answer.
	Ask func(ctx context.Context, question string) (string, error)
}

// Pool makes connections to nodes, over one shared connection for each jump host.
type Pool struct {
	options    Options
	lookups    *semaphore.Weighted
	handshakes *semaphore.Weighted
	known      knownHosts
	keys       keyring
	secrets    secrets

	mu    sync.Mutex
	jumps map[string]*jump
}

// jump is the shared connection to one jump host, or why there is none.
type jump struct {
	mu       sync.Mutex
	link     *link
	err      error
	failedAt time.Time
}

// NewPool returns a pool with no connections yet.
func NewPool(options Options) *Pool {
	return &Pool{
		options:    options,
		lookups:    semaphore.NewWeighted(int64(2 * runtime.NumCPU())),
		handshakes: semaphore.NewWeighted(64),
		secrets:    secrets{ask: options.Ask},
		jumps:      map[string]*jump{},
	}
}

// Dial logs in to a node.
func (p *Pool) Dial(ctx context.Context, host string) (*Conn, error) {
	destination := host
	if p.options.User != "" {
		destination = p.options.User + "@" + host
	}
	e, err := p.describe(ctx, destination)
	if err != nil {
		return nil, err
	}
	if len(p.options.Jump) > 0 {
		e.jumps = p.options.Jump
		// A node that is also one of the jump hosts is reached by those before it.
		if i := slices.IndexFunc(e.jumps, func(hop string) bool { return hop[strings.LastIndex(hop, "@")+1:] == host }); i >= 0 {
			e.jumps = e.jumps[:i]
		}
	}
	return p.dialNode(ctx, e)
}

func (p *Pool) dialNode(ctx context.Context, e *endpoint) (*Conn, error) {
	via, err := p.through(ctx, e.jumps, nil)
	if err != nil {
		return nil, err
	}
	if err := p.handshakes.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer p.handshakes.Release(1)
	link, err := p.connect(ctx, e, via, "nodes")
	if err != nil {
		return nil, err
	}
	return newConn(p, link), nil
}

// through returns the shared connection to the last host of a chain. pending holds the chains that wait for this one.
func (p *Pool) through(ctx context.Context, chain, pending []string) (*link, error) {
	if len(chain) == 0 {
		return nil, nil
	}
	id, hop := strings.Join(chain, ","), chain[len(chain)-1]
	if slices.Contains(pending, id) {
		return nil, errors.New("it is reached through itself; give it `ProxyJump none` in ssh_config")
	}
	p.mu.Lock()
	if p.jumps[id] == nil {
		p.jumps[id] = &jump{}
	}
	j := p.jumps[id]
	p.mu.Unlock()

	j.mu.Lock()
	defer j.mu.Unlock()
	// One failure answers for all the nodes behind the host, so that it sees one bad login and not a thousand.
	_, refused := errors.AsType[*refusedError](j.err)
	if j.link.alive() || refused || time.Since(j.failedAt) < 2*time.Second {
		return j.link, j.err
	}
	j.link, j.err = nil, nil
	e, err := p.describe(ctx, hop)
	if err != nil {
		return nil, err
	}
	if len(chain) > 1 {
		e.jumps = chain[:len(chain)-1]
	}
	via, err := p.through(ctx, e.jumps, append(pending, id))
	if err != nil {
		return nil, err
	}
	if j.link, err = p.connect(ctx, e, via, hop); err != nil {
		j.err, j.failedAt = fmt.Errorf("jump host %s: %w", e.name, err), time.Now()
	}
	return j.link, j.err
}

// Trust adds host keys to the operator's known_hosts.
func (p *Pool) Trust(keys []*UnknownHostKey) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, j := range p.jumps {
		if j.err != nil {
			delete(p.jumps, id)
		}
	}
	return p.known.add(keys)
}

// Close ends the shared connections.
func (p *Pool) Close() {
	p.mu.Lock()
	jumps := p.jumps
	p.jumps = map[string]*jump{}
	p.mu.Unlock()
	for _, j := range jumps {
		j.mu.Lock()
		if j.link != nil {
			j.link.close()
		}
		j.mu.Unlock()
	}
	p.keys.close()
}
