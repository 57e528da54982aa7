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
	// Client, if set, is Builtin or OpenSSH.
	Client string
	// Nodes is how many there are, to share out what their logs may cost.
	Nodes int
	// Suffices, if set, picks the logins whose scripts run as they are, and not as root.
	Suffices func(user string) bool
	// Ask gets a password, passphrase or code from the operator. It is nil where nobody can answer.
	Ask func(ctx context.Context, question string) (string, error)
}

// Pool makes connections to nodes, over one shared connection for each jump host.
type Pool struct {
	options    Options
	lookups    *semaphore.Weighted
	handshakes *turns
	commands   *turns
	known      knownHosts
	keys       keyring
	secrets    secrets

	// hosts holds a *host for each way to one.
	hosts sync.Map
	// hops holds, for each chain of jump hosts, the function that returns the last one's *endpoint.
	hops sync.Map
}

// host is the shared connection to one, or why there is none.
type host struct {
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
		handshakes: newTurns(64),
		// ProxyCommands may all be logging in to one sshd, and a stock one drops some after ten.
		commands: newTurns(6),
		secrets:  secrets{ask: options.Ask},
	}
}

// Dial logs in to a node, which is given as [user@]host[:port].
func (p *Pool) Dial(ctx context.Context, destination string) (*Conn, error) {
	if p.options.User != "" {
		destination = p.options.User + "@" + destination[strings.LastIndex(destination, "@")+1:]
	}
	// A node that is also one of the jump hosts is reached by those before it.
	_, host, _ := split(destination)
	jumps := p.options.Jump
	if i := slices.IndexFunc(jumps, func(hop string) bool { _, name, _ := split(hop); return name == host }); i >= 0 {
		jumps = jumps[:i]
	}
	// Where they are down, that saves an `ssh -G` for every node.
	if _, err := p.through(ctx, jumps, nil); err != nil {
		return nil, err
	}
	e, err := p.describe(ctx, destination)
	if err != nil {
		return nil, err
	}
	if len(p.options.Jump) > 0 {
		e.jumps = jumps
	}
	return p.dialNode(ctx, e, false)
}

// dialNode shares the login of a node that is also a jump host, unless it must be fresh.
func (p *Pool) dialNode(ctx context.Context, e *endpoint, fresh bool) (*Conn, error) {
	via, err := p.through(ctx, e.jumps, nil)
	if err != nil {
		return nil, err
	}
	turns := p.handshakes
	if via == nil && e.get("proxycommand") != "" {
		turns = p.commands
	}
	if err := turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer turns.release()
	h := &host{}
	if !fresh {
		h = p.host(e)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.link.alive() || !h.link.carrier.Load() || h.link.client == nil {
		link, err := p.connect(ctx, e, via, "nodes")
		if err != nil {
			return nil, err
		}
		if h.link.alive() && h.link.carrier.Load() {
			return newConn(p, link), nil
		}
		h.link = link
	}
	return newConn(p, h.link), nil
}

func (p *Pool) host(e *endpoint) *host {
	h, _ := p.hosts.LoadOrStore(fmt.Sprint(e.jumps, e.get("user"), e.name, e.address()), &host{})
	return h.(*host)
}

// through returns the shared connection to the last host of a chain. pending holds the chains that wait for this one.
func (p *Pool) through(ctx context.Context, chain, pending []string) (*link, error) {
	if len(chain) == 0 {
		return nil, nil
	}
	id := strings.Join(chain, ",")
	if slices.Contains(pending, id) {
		return nil, errors.New("it is reached through itself; give it `ProxyJump none` in ssh_config")
	}
	described, _ := p.hops.LoadOrStore(id, sync.OnceValues(func() (*endpoint, error) {
		e, err := p.describe(context.WithoutCancel(ctx), chain[len(chain)-1])
		if err == nil && len(chain) > 1 {
			e.jumps = chain[:len(chain)-1]
		}
		return e, err
	}))
	e, err := described.(func() (*endpoint, error))()
	if err != nil {
		return nil, err
	}
	via, err := p.through(ctx, e.jumps, append(pending, id))
	if err != nil {
		return nil, err
	}
	h := p.host(e)
	h.mu.Lock()
	defer h.mu.Unlock()
	// One failure answers for all the nodes behind the host, so that it sees one bad login and not a thousand.
	if _, refused := errors.AsType[*refusedError](h.err); !h.link.alive() && !refused && time.Since(h.failedAt) > 2*time.Second {
		h.link, h.err = p.connectJump(ctx, e, via)
		if h.err != nil {
			h.err, h.failedAt = fmt.Errorf("jump host %s: %w", e.name, h.err), time.Now()
		}
	}
	if h.link == nil {
		return nil, h.err
	}
	h.link.carrier.Store(true)
	return h.link, nil
}

func (p *Pool) connectJump(ctx context.Context, e *endpoint, via *link) (*link, error) {
	l, err := p.connect(ctx, e, via, e.name)
	if _, refused := errors.AsType[*refusedError](err); refused {
		if borrowed := borrow(ctx, e, l.hostKey, via); borrowed != nil {
			return borrowed, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Trust adds host keys to the operator's known_hosts.
func (p *Pool) Trust(keys []*UnknownHostKey) error {
	p.each(func(h *host) { h.err, h.failedAt = nil, time.Time{} })
	return p.known.add(keys)
}

// Close ends the connections.
func (p *Pool) Close() {
	p.each(func(h *host) {
		if h.link != nil {
			h.link.close()
		}
	})
	p.keys.close()
}

func (p *Pool) each(do func(*host)) {
	for _, entry := range p.hosts.Range {
		h := entry.(*host)
		h.mu.Lock()
		do(h)
		h.mu.Unlock()
	}
}
