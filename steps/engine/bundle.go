package engine

import (
	"context"
	"fmt"
	"io"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/bundle"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Pack writes a bundle of all that the stack fetches for nodes like these, whatever they already have, and returns how many files that is.
// On the nodes it writes only to hpcsetup's own cache.
func (r *Run) Pack(ctx context.Context, to io.Writer) (files int, err error) {
	if err := r.lockInputs(ctx); err != nil {
		return 0, err
	}
	if stopped := lists.Where(r.nodes, func(n *node) bool { return n.selected && !n.usable() }); len(stopped) > 0 {
		return 0, fmt.Errorf("no bundle was made, as it would lack what %s needs: %s; mend that, or leave it out with --nodes", stopped[0].name, stopped[0].result.Reason)
	}
	if err := r.acceptDownloads(ctx); err != nil {
		return 0, err
	}
	if err := r.openProxy(ctx); err != nil {
		return 0, err
	}
	defer r.stage("bundling")()
	out, solvers, packed := bundle.NewWriter(to), solvers{}, map[string]bool{}
	defer solvers.close()
	for _, n := range r.active() {
		if err := r.packFor(ctx, n, solvers, out, packed); err != nil {
			return 0, err
		}
		n.result.Status = event.OK
	}
	manifest := bundle.Manifest{Packages: r.cluster.Lock.Packages, Files: r.cluster.Lock.Files, Conda: store.CanSolveConda(), Indexes: map[string]string{}}
	for builder, solver := range solvers {
		if manifest.Indexes[builder.target.OwnPlatform()], err = solver.PackIndexes(ctx, out); err != nil {
			return 0, err
		}
	}
	return out.Count(), out.Finish(manifest)
}

// packFor skips what packed says that a node like this one has already brought in.
func (r *Run) packFor(ctx context.Context, n *node, solvers solvers, out *bundle.Writer, packed map[string]bool) error {
	var artifacts []*steps.Artifact
	var wants []steps.Packages
	for _, step := range n.target.Own() {
		if want, joins := steps.InTransaction(step); joins {
			wants = append(wants, want)
		} else if step.Made() != nil {
			artifacts = append(artifacts, step.Made())
		}
	}
	builder := r.builderFor(n, r.active())
	if tools, needed := steps.BuildTools(artifacts); needed && n == builder {
		want, _ := steps.InTransaction(tools)
		wants = append(wants, want)
	}
	if bare := store.BareNeed(wants); len(wants) > 0 && !packed[n.facts.Platform()+bare.Kind] {
		packed[n.facts.Platform()+bare.Kind] = true
		// A node that has nothing needs every dependency. This one may need newer versions of what it has, too.
		own, err := r.store.Need(ctx, n.host(), wants)
		if err != nil {
			return err
		}
		for _, side := range []struct {
			host store.Host
			need store.Need
		}{{n.host(), own}, {store.Host{}, bare}} {
			solution, err := r.solverOn(builder, solvers).Solve(ctx, side.host, side.need)
			if err != nil {
				return err
			}
			n.pin(solution)
			artifacts = append(artifacts, solution.Artifact)
		}
	}
	for _, artifact := range artifacts {
		if packed[artifact.Key] {
			continue
		}
		packed[artifact.Key] = true
		r.phase("packing %s for %s", artifact.Title, n.name)
		if err := r.store.Pack(ctx, builder.host(), artifact, out); err != nil {
			return err
		}
	}
	return nil
}
