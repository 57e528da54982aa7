package engine

import (
	"context"
	"slices"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
)

// A user's private key is kept only in their homes on the nodes. It passes through the workstation's memory, and the lock has its public half.

// choosePublicKeys gives each user that the lock does not know the key that they have on the first node, or a new one.
func (r *Run) choosePublicKeys(ctx context.Context) error {
	first := lists.Where(r.nodes, (*node).usable)[:1]
	for _, user := range r.profile.Trusted() {
		if r.cluster.Lock.Keys[user] == "" && !r.fetchKey(ctx, user, first) {
			if err := r.newKey(user); err != nil {
				return err
			}
		}
	}
	return nil
}

// findPrivateKeys gets the keys that some node lacks from one that has them. A key that no node has any more is replaced.
func (r *Run) findPrivateKeys(ctx context.Context) error {
	replaced := false
	for _, user := range r.profile.Trusted() {
		lacksKey := func(n *node) bool {
			return slices.ContainsFunc(n.gaps, func(gap steps.Gap) bool { return gap.Name == steps.KeyStep(user) })
		}
		holders := lists.Where(r.nodes, func(n *node) bool { return n.usable() && !lacksKey(n) })
		if !slices.ContainsFunc(r.active(), lacksKey) || r.keys[user].Public == r.cluster.Lock.Keys[user] || r.fetchKey(ctx, user, holders) {
			continue
		}
		if err := r.newKey(user); err != nil {
			return err
		}
		replaced = true
	}
	if replaced {
		r.surveyAll(ctx)
	}
	return ctx.Err()
}

// fetchKey takes the user's key from the first node that has it. Where the lock names a key, no other will do.
func (r *Run) fetchKey(ctx context.Context, user string, nodes []*node) bool {
	for _, n := range nodes {
		private, _ := n.conn.Output(ctx, r.store.Library+steps.ReadKey(user))
		pair, err := remote.ParseKeyPair(private)
		if locked := r.cluster.Lock.Keys[user]; err == nil && (locked == "" || locked == pair.Public) {
			r.keys[user], r.cluster.Lock.Keys[user] = pair, pair.Public
			return true
		}
	}
	return false
}

func (r *Run) newKey(user string) error {
	pair, err := remote.NewKeyPair()
	r.keys[user], r.cluster.Lock.Keys[user] = pair, pair.Public
	return err
}
