package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// resolve settles the stack and the roster, and stops the nodes that do not belong.
func (r *Run) resolve(ctx context.Context) error {
	r.supplies, r.unverified = nil, nil
	nodes := r.connected()
	if len(nodes) == 0 {
		return nil
	}
	if r.usesSiteMPI() {
		if err := r.findSiteMPI(ctx); err != nil {
			return err
		}
	}
	resolver, err := r.Resolver()
	if err != nil {
		return err
	}
	if r.foreign {
		return r.resolveForeign(ctx, resolver)
	}
	stack, err := resolver.Resolve()
	if err != nil {
		return err
	}
	locked := maps.Clone(resolver.Lock.Stack)
	resolver.Pin(stack)
	r.upgrades = upgrades(locked, resolver.Lock)
	resolver.Lock.UID = steps.AccountUID(resolver.Lock.UID, resolver.Nodes)
	r.store = store.Store{Library: steps.Library(stack.System, r.profile), Account: r.profile.Account(), Emit: r.Emit, Bundle: r.bundle}
	r.place(stack, resolver.Lock)
	for _, n := range lists.Where(nodes, (*node).usable) {
		if unfit := r.cluster.Unfit(n.facts); unfit != "" {
			n.stop(errors.New(unfit))
		}
	}
	return nil
}

// place makes the roster, and puts a stack on each node that can be in it.
func (r *Run) place(stack resolve.Stack, lock *profiles.Lock) {
	nodes := r.connected()
	seen := make([]steps.Seen, len(nodes))
	for i, n := range nodes {
		n.result, n.gaps, n.notes, n.transaction = event.Result{}, nil, nil, steps.Transaction{}
		seen[i] = steps.Seen{Name: n.name, HostKey: n.conn.HostKey(), Node: n.facts}
	}
	r.cluster = steps.Cluster{
		Catalog: r.catalog, Profile: r.profile, Stack: stack, Lock: lock, Locate: store.Locator(r.catalog, r.profile.Stack.Downloads),
		Deep: r.Deep, Force: r.Force,
	}
	blockers := r.cluster.Enrol(seen)
	members := map[string]profiles.Member{}
	for _, member := range lock.Roster {
		members[member.Name] = member
	}
	for _, n := range nodes {
		if n.member, n.target, n.library = members[n.name], r.cluster.On(n.facts, n.role), r.store.Library; blockers[n.name] != "" {
			n.stop(errors.New(blockers[n.name]))
		}
	}
}

// lockInputs settles the stack, and the digest of every file that it is made from.
func (r *Run) lockInputs(ctx context.Context) error {
	if err := r.resolve(ctx); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, n := range r.active() {
		kind := fmt.Sprint(n.facts.Platform(), n.role.IsCompute, len(n.facts.Adapters) > 0)
		if seen[kind] {
			continue
		}
		seen[kind] = true
		lacking := store.Unsettled(n.target)
		if lacking == "" {
			continue
		} else if r.bundle != nil {
			return fmt.Errorf("the bundle lacks %s; %s", lacking, store.RemakeBundle)
		} else if err := r.openProxy(ctx); err != nil {
			return err
		}
		unverified, err := store.LockInputs(ctx, n.target, r.Emit)
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		r.unverified = append(r.unverified, unverified...)
	}
	return nil
}
