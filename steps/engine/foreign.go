package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/steps/session"
	"github.com/hpcsetup/hpcsetup/steps/site"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

func (r *Run) usesSiteMPI() bool {
	return strings.EqualFold(r.profile.Stack.MPI.Use, profiles.Existing)
}

// session is that of the user that MPI runs as.
func (r *Run) session(n *node) session.Session {
	if n.conn.Unprivileged() {
		return session.Session{Conn: n.conn, User: n.conn.User()}
	}
	return session.Session{Conn: n.conn, User: r.profile.Account()}
}

// findSiteMPI looks on the head, and failing that on one other node.
func (r *Run) findSiteMPI(ctx context.Context) (first error) {
	nodes := r.connected()
	for _, n := range nodes[:min(2, len(nodes))] {
		on := r.session(n)
		if !r.foreign {
			on.User = "root" // the account may be yet to come
		}
		found, err := site.Find(ctx, on, r.profile.Stack)
		if err == nil {
			r.siteMPI = found
			found.Tell(&n.facts)
			return nil
		}
		first = cmp.Or(first, r.profile.Errorf("stack.mpi", "on %s, %v", n.name, err))
	}
	return cmp.Or(ctx.Err(), first)
}

// resolveForeign takes the site's MPI as it is, and gives the user an OSU for it if the site has none.
func (r *Run) resolveForeign(ctx context.Context, resolver resolve.Resolver) error {
	nodes := r.connected()
	finder := nodes[slices.IndexFunc(resolver.Nodes, func(n facts.Node) bool { return n.MPIEnv != nil })]
	settle := func() error {
		stack, err := resolver.AsFound(finder.facts)
		r.place(stack, resolver.Lock)
		return err
	}
	if err := settle(); err != nil {
		return err
	}
	source, needed := finder.target.Source("osu")
	if !needed {
		return nil
	}
	give, err := r.siteMPI.Provide(ctx, source, r.profile.Stack.OSU.Configure, func() (string, error) {
		r.phase("building OSU in the home of %s on %s", r.session(finder).User, finder.name)
		return store.Copy(ctx, source)
	})
	if err != nil {
		return err
	}
	r.siteMPI.Tell(&finder.facts)
	if err := settle(); err != nil {
		return err
	}
	each(lists.Where(nodes, func(n *node) bool { return n != finder && n.usable() }), func(n *node) error {
		if err := give(r.session(n)); err != nil {
			return fmt.Errorf("osu_bw could not be copied there: %w", err)
		}
		return nil
	})
	return nil
}
