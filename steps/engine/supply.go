package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// supply is an artifact, the node that makes it, and the nodes that need it.
type supply struct {
	*steps.Artifact
	builder *node
	nodes   []*node
	made    bool
	sum     store.Sum

	// ready is closed once there is a spread, or an err.
	ready  chan struct{}
	spread *store.Spread
	err    error
}

// builderFor is the head where it can serve a node's platform, and otherwise the first node that can.
func (r *Run) builderFor(n *node, among []*node) *node {
	return among[slices.IndexFunc(among, func(other *node) bool {
		return other == n || other.usable() && other.facts.Platform() == n.facts.Platform()
	})]
}

func (r *Run) supplyOf(artifact *steps.Artifact) *supply {
	found, _ := lists.First(r.supplies, func(s *supply) bool { return s.Key == artifact.Key })
	return found
}

// addSupply notes that nodes need an artifact, and whether its builder still has it.
func (r *Run) addSupply(ctx context.Context, artifact *steps.Artifact, nodes ...*node) *supply {
	s := r.supplyOf(artifact)
	if s == nil {
		s = &supply{Artifact: artifact, builder: r.builderFor(nodes[0], r.nodes)}
		s.sum, s.made, _ = r.store.Made(ctx, s.builder.host(), artifact) // if it cannot say, making it will tell why
		r.supplies = append(r.supplies, s)
	}
	s.nodes = append(s.nodes, nodes...)
	return s
}

// supplyMade finds the artifacts to make, and adds the tools for that to their builders' steps.
func (r *Run) supplyMade(ctx context.Context) {
	toMake := map[*node][]*steps.Artifact{}
	for _, n := range r.active() {
		for _, gap := range n.gaps {
			if gap.Made() == nil {
				continue
			}
			if s := r.addSupply(ctx, gap.Made(), n); !s.made && len(s.nodes) == 1 {
				// A head that was left out may lend what it has, but is not changed in order to build.
				s.builder = r.builderFor(n, r.active())
				toMake[s.builder] = append(toMake[s.builder], s.Artifact)
			}
		}
	}
	for builder, artifacts := range toMake {
		if tools, needed := steps.BuildTools(artifacts); needed {
			gaps, err := r.survey(ctx, builder, []steps.Step{tools})
			builder.wanted, builder.gaps = append(builder.wanted, tools), append(builder.gaps, gaps...)
			builder.stop(err)
		}
	}
}

// elsewhere words another node's failure for those that depended on it, whose own connections are fine.
func elsewhere(ctx context.Context, doing string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s: %s", doing, err.Error())
}

// startSupplies has each builder gather inputs in the order that nodes will want them, and make each artifact as soon as it can.
func (r *Run) startSupplies(ctx context.Context, all *sync.WaitGroup) {
	slices.SortStableFunc(r.supplies, func(a, b *supply) int { return min(len(a.Needs), 1) - min(len(b.Needs), 1) })
	turns := map[*node]chan struct{}{}
	for _, s := range r.supplies {
		s.ready = make(chan struct{})
		previous, gathered := turns[s.builder], make(chan struct{})
		turns[s.builder] = gathered
		all.Go(func() {
			defer close(s.ready)
			if previous != nil {
				<-previous
			}
			if err := r.make(ctx, s, func() { close(gathered) }); err != nil {
				s.err = elsewhere(ctx, fmt.Sprintf("making %s on %s", s.Title, s.builder.name), err)
				return
			}
			// If the builder never lets the others in, they are served over the operator's connections.
			_ = s.builder.progress.await(r.cluster.RelayNeeds())
			s.spread = r.store.Spread(s.builder.host(), s.Artifact, s.sum)
		})
	}
}

func (r *Run) make(ctx context.Context, s *supply, gathered func()) (err error) {
	if !s.made {
		err = r.store.Gather(ctx, s.builder.host(), s.Artifact)
	}
	gathered()
	if s.made || err != nil {
		return err
	}
	if err := s.builder.progress.await(s.Needs); err != nil {
		return err
	}
	r.Emit(event.Making{Node: s.builder.name, Artifact: s.Title})
	defer r.Emit(event.Making{Node: s.builder.name, Artifact: s.Title, Done: true})
	if s.sum, err = r.store.Make(ctx, s.builder.host(), s.Artifact); ctx.Err() != nil {
		r.phase("%s goes on making %s by itself", s.builder.name, s.Title)
	}
	return err
}

// deliver returns once a node holds the artifact.
func (s *supply) deliver(ctx context.Context, n *node) error {
	if <-s.ready; s.err != nil || n == s.builder {
		return s.err
	}
	if err := s.spread.Deliver(ctx, n.host()); err != nil {
		return fmt.Errorf("receiving %s: %w", s.Title, err)
	}
	return nil
}
