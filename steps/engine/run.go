// Package engine takes a profile to a cluster: probe, check, plan, apply, validate. Nodes run independently.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/bundle"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/history"
	"github.com/hpcsetup/hpcsetup/steps/site"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Operator answers what only a person can.
type Operator interface {
	Secret(ctx context.Context, question string) (string, error)
	// Trust is one decision on all the host keys that are new.
	Trust(ctx context.Context, keys []*remote.UnknownHostKey) bool
	// Accept is one decision on all the downloads that have no published digest.
	Accept(ctx context.Context, files []event.Unverified) bool
	// MayReboot is one decision on all the nodes that need it.
	MayReboot(ctx context.Context, nodes []string) bool
}

// Options adjust a run.
type Options struct {
	// Nodes is a range that limits the run to some of the profile's nodes.
	Nodes string
	// Deep has checks hash prefixes.
	Deep bool
	// TrustDownloads accepts those that have no published digest.
	TrustDownloads bool
	// Reboot allows reboots, and Force disturbing nodes that are in use.
	Reboot, Force bool
	// Switch makes the stack's modules the default ones, once every node is accepted.
	Switch bool
	// Bundle is the file to take everything from, in place of the network.
	Bundle string
	Validation
	Emit event.Sink
	// Operator is nil where nobody can answer.
	Operator Operator
}

// Run is one visit to a cluster. Call Probe first. Check and Plan read the profile anew each time.
type Run struct {
	Options
	profile *profiles.Profile
	catalog *catalog.Catalog
	pool    *remote.Pool
	started time.Time
	spent   []event.Span
	// nodes starts with the head, which is there even if Nodes leaves it out.
	nodes []*node

	cluster    steps.Cluster
	store      store.Store
	bundle     *bundle.Bundle
	proxy      *store.Proxy
	closeProxy func()
	keys       map[string]remote.KeyPair
	supplies   []*supply
	unverified []event.Unverified
	upgrades   []event.Upgrade
	journal    *history.Journal
	verdict    *event.Verdict
	// foreign is true of a cluster that is only to be timed, with the site's MPI.
	foreign bool
	siteMPI *site.MPI
}

type node struct {
	name     string
	role     steps.Role
	selected bool
	// partner is true of one that is only there for the selected to be timed against.
	partner bool
	conn    *remote.Conn
	facts   facts.Node
	member  profiles.Member
	result  event.Result

	target steps.Target
	// library is the shell that its steps call.
	library string
	removal steps.Removal
	// wanted holds all the node's steps, and gaps those that it lacks.
	wanted      []steps.Step
	gaps        []steps.Gap
	transaction steps.Transaction
	// incoming names the packages of that transaction.
	incoming []string
	notes    []string
	progress *progress
	// release ends its lease, if it has one.
	release func()
}

// New prepares a run, and finds what is wrong with the profile without reaching for a node.
func New(profile *profiles.Profile, options Options) (*Run, error) {
	known, err := catalog.Load(profile.Catalog)
	if err != nil {
		return nil, err
	}
	if err := profiles.Optional(profiles.CheckReadable)(profile.SSH.Config); err != nil {
		return nil, profile.Errorf("ssh.config", "%v", err)
	}
	if !profile.HasNodes() {
		if err := profiles.CheckHosts(options.Nodes); err != nil {
			return nil, &profiles.Error{Message: "a preset has no nodes, so give them with --nodes: " + err.Error()}
		}
		profile.Nodes.Compute = profiles.List{options.Nodes}
	}
	journal, show := new(history.Journal), options.Emit
	options.Emit = event.Shed(func(e event.Event) {
		show(e)
		journal.Take(e)
	})
	r := &Run{Options: options, journal: journal, profile: profile, catalog: known, started: time.Now(), keys: map[string]remote.KeyPair{}}
	if options.Bundle != "" {
		if r.bundle, err = bundle.Open(options.Bundle); err != nil {
			return nil, err
		}
	}
	resolver, err := r.Resolver()
	if err != nil {
		return nil, err
	}
	if err := resolver.Check(); err != nil {
		return nil, err
	}
	if err := r.selectNodes(); err != nil {
		return nil, err
	}
	ssh := remote.Options{Config: profile.SSH.Config, User: profile.SSH.User, Jump: profile.SSH.Jump, Client: profile.SSH.Client}
	if options.Operator != nil {
		ssh.Ask = options.Operator.Secret
	}
	if r.foreign = options.Only && len(resolver.Lock.Roster) == 0 && r.usesSiteMPI(); r.foreign {
		ssh.Suffices = func(user string) bool { return profile.RunAs == "" || profile.RunAs == user }
	}
	r.pool = remote.NewPool(ssh)
	return r, nil
}

// Resolver resolves against the lock as it is on disk, and the nodes that have answered.
func (r *Run) Resolver() (resolve.Resolver, error) {
	lock, err := r.profile.LoadLock()
	conda := store.CanSolveConda()
	if r.bundle != nil && err == nil {
		conda, err = r.bundle.Conda, r.bundle.Fill(lock)
	}
	_, nodes := r.Answered()
	return resolve.Resolver{Catalog: r.catalog, Profile: r.profile, Lock: lock, Nodes: nodes, Conda: conda}, err
}

// Answered returns the nodes that Probe reached, and what they are.
func (r *Run) Answered() (names []string, nodes []facts.Node) {
	for _, n := range r.connected() {
		names, nodes = append(names, n.name), append(nodes, n.facts)
	}
	return names, nodes
}

// Computing returns what the compute nodes that answered are.
func (r *Run) Computing() (nodes []facts.Node) {
	for _, n := range where(r.connected(), func(n *node) bool { return n.role.IsCompute }) {
		nodes = append(nodes, n.facts)
	}
	return nodes
}

// Close ends the connections.
func (r *Run) Close() {
	r.journal.End(r.Summary())
	for _, n := range r.connected() {
		n.conn.Close()
	}
	r.pool.Close()
	if r.closeProxy != nil {
		r.closeProxy()
	}
	if r.bundle != nil {
		r.bundle.Close()
	}
}

// Summary says how each node stands.
func (r *Run) Summary() event.Summary {
	summary := event.Summary{Nodes: map[string]event.Result{}, Verdict: r.verdict, Spent: slices.Clone(r.spent), Seconds: time.Since(r.started).Round(time.Millisecond).Seconds()}
	for _, n := range r.nodes {
		if !n.selected {
			continue
		}
		result := n.result
		if result.Status == "" {
			result.Status, result.Reason = event.Skipped, "the run stopped before it came to this node"
		}
		result.Warnings = slices.Concat(result.Warnings, n.notes)
		summary.Nodes[n.name], summary.Order = result, append(summary.Order, n.name)
	}
	return summary
}

// usable is true of a node that is connected and that nothing has stopped.
func (n *node) usable() bool {
	return n.conn != nil && slices.Contains([]event.Status{"", event.OK, event.Drift}, n.result.Status)
}

// stop takes a node out of the run, if err is not nil.
func (n *node) stop(err error) {
	switch hold, isHeld := errors.AsType[held](err); {
	case err == nil:
	case isHeld:
		n.result.Status, n.result.Reason = hold.status, hold.reason
	case errors.Is(err, context.Canceled):
		n.result.Status, n.result.Reason = event.Skipped, "interrupted, with no step of its own under way"
	case errors.Is(err, remote.ErrLost):
		n.result.Status, n.result.Reason = event.Unreachable, "the connection was lost; when it is back, the next apply carries on from there"
	default:
		n.result.Status, n.result.Reason = event.Failed, err.Error()
	}
}

// caveat is why a node that has all its steps still is not ok.
func (n *node) caveat() string {
	if i := slices.IndexFunc(n.wanted, func(step steps.Step) bool { return step.Caveat != "" }); i >= 0 {
		return n.wanted[i].Caveat
	}
	return ""
}

// qualify takes ok from the nodes that have a caveat.
func (r *Run) qualify() {
	for _, n := range r.active() {
		if n.result.Status == event.OK && n.caveat() != "" {
			n.stop(held{event.Untested, n.caveat()})
		}
	}
}

func (n *node) host() store.Host { return store.Host{Member: n.member, Conn: n.conn} }

func (r *Run) connected() []*node { return where(r.nodes, func(n *node) bool { return n.conn != nil }) }

// active returns the nodes that the run is still working on.
func (r *Run) active() []*node {
	return where(r.nodes, func(n *node) bool { return n.selected && n.usable() })
}

func where(nodes []*node, keep func(*node) bool) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return !keep(n) })
}

// each works on all the nodes at once. An error stops its node alone.
func each(nodes []*node, work func(*node) error) {
	var all sync.WaitGroup
	for _, n := range nodes {
		all.Go(func() { n.stop(work(n)) })
	}
	all.Wait()
}

func names(nodes []*node) []string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.name
	}
	return all
}

func set(items []string) map[string]bool {
	has := make(map[string]bool, len(items))
	for _, item := range items {
		has[item] = true
	}
	return has
}

// remember starts the run's place in the history.
func (r *Run) remember(command string) {
	if err := r.journal.Begin(history.Head{Command: command, Profile: r.profile.Handle(), Started: r.started}); err != nil {
		r.phase("this run cannot be kept in the history: %v", err)
	}
}

// stage starts the clock on one, and returns what stops it.
func (r *Run) stage(name string) func() {
	began := time.Now()
	return func() {
		r.spent = append(slices.DeleteFunc(r.spent, func(s event.Span) bool { return s.Stage == name }), event.Span{Stage: name, Seconds: time.Since(began).Round(time.Millisecond).Seconds()})
	}
}

func (r *Run) phase(format string, args ...any) {
	r.Emit(event.Phase{Text: fmt.Sprintf(format, args...)})
}
