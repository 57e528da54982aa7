package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Check compares each node with the profile and its lock, and changes nothing.
func (r *Run) Check(ctx context.Context) error {
	if err := r.compare(ctx); err != nil {
		return err
	}
	for _, n := range r.active() {
		n.result.Status = event.OK
		for _, gap := range n.gaps {
			n.result.Drift = append(n.result.Drift, event.Item{Step: gap.Name, Reason: gap.Reason})
		}
		if len(n.gaps) > 0 {
			n.result.Status, n.result.Reason = event.Drift, n.gaps[0].Name+": "+n.gaps[0].Reason
		}
		if len(n.gaps) > 1 {
			n.result.Reason += fmt.Sprintf(", and %d more", len(n.gaps)-1)
		}
	}
	r.qualify()
	return nil
}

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
	for _, n := range where(nodes, (*node).usable) {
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

// compare finds each node's gaps.
func (r *Run) compare(ctx context.Context) error {
	defer r.stage("checking")()
	if err := r.lockInputs(ctx); err != nil || len(r.active()) == 0 {
		return err
	}
	if err := r.choosePublicKeys(ctx); err != nil {
		return err
	}
	r.surveyAll(ctx)
	return ctx.Err()
}

func (r *Run) surveyAll(ctx context.Context) {
	shared := r.cluster.Shared()
	each(r.active(), func(n *node) (err error) {
		n.wanted = slices.Concat(shared, n.target.Own())
		n.gaps, err = r.survey(ctx, n, n.wanted)
		return err
	})
}

func (r *Run) survey(ctx context.Context, n *node, wanted []steps.Step) ([]steps.Gap, error) {
	if !r.Deep {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, answerTimeout, errNoAnswer)
		defer cancel()
	}
	output, err := n.conn.Output(ctx, n.library+steps.Survey(wanted))
	if err != nil {
		return nil, err
	}
	return steps.ReadSurvey(wanted, output)
}
