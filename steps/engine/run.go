// Package engine takes a profile to a cluster: probe, check, plan, apply, validate. Nodes run independently.
package engine

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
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
	if len(r.nodes) > 500 {
		// Their connections live to the end, and by default the collector would let as much again pile up.
		debug.SetGCPercent(10)
	}
	ssh := remote.Options{Config: profile.SSH.Config, User: profile.SSH.User, Jump: profile.SSH.Jump, Client: profile.SSH.Client, Nodes: len(r.nodes)}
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
	for _, n := range lists.Where(r.connected(), func(n *node) bool { return n.role.IsCompute }) {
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
