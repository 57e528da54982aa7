package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// dependants returns the nodes that must be done before this one reboots: for the head all, and else those that it carries or supplies.
func (r *Run) dependants(n *node, routes routes) []*node {
	return lists.Where(r.nodes, func(other *node) bool {
		supplied := slices.ContainsFunc(r.supplies, func(s *supply) bool { return s.builder == n && slices.Contains(s.nodes, other) })
		return other != n && !slices.Contains(routes[other], n) && (slices.Contains(routes[n], other) || n == r.nodes[0] || supplied && other != r.nodes[0])
	})
}

// reboot runs the batch that starts with a reboot. Its other steps are the proof that the next nodes wait for.
func (r *Run) reboot(ctx context.Context, n *node, batch steps.Batch, reboot steps.Reboot, gates gates) error {
	if !r.Reboot {
		return held{event.Pending, "it needs a reboot; apply again with --reboot, or reboot it and then apply"}
	}
	if own, _ := os.ReadFile("/proc/sys/kernel/random/boot_id"); strings.TrimSpace(string(own)) == n.facts.Kernel.BootID {
		return held{event.Pending, "it needs a reboot, and hpcsetup is running on it; reboot it yourself, and then apply"}
	}
	for _, other := range r.dependants(n, gates.routes) {
		<-other.progress.ended
	}
	return gates.reboot.pass(func() error {
		if err := r.requireIdle(ctx, n, event.Pending); err != nil {
			return err
		}
		r.Emit(event.Step{Node: n.name, Step: batch.Steps[0].Name})
		if err := r.runScript(ctx, n, batch.Steps[0].Name, reboot.Apply()); err != nil {
			return err
		}
		away := absence{BootID: n.facts.Kernel.BootID, Since: time.Now()}
		if err := r.noteAbsence(n, &away); err != nil {
			return err
		}
		r.phase("rebooting %s", n.name)
		if err := n.conn.Run(ctx, remote.Command{Script: reboot.Go()}); err != nil && !errors.Is(err, remote.ErrLost) {
			return errors.Join(err, r.noteAbsence(n, nil))
		}
		if err := r.awaitReturn(ctx, n, away); err != nil {
			return fmt.Errorf("reboot: %w", err)
		}
		if n.facts.Kernel.BootID == away.BootID {
			return errors.New("reboot: it never went down; look for what blocks its shutdown")
		}
		if err := n.lease(ctx); err != nil {
			return err
		}
		return r.runBatch(ctx, n, batch)
	})
}

// awaitReturn logs in to a node that was told to reboot, until it has another boot id, or plainly is not going to.
func (r *Run) awaitReturn(ctx context.Context, n *node, away absence) error {
	const shutdown = 5 * time.Minute
	patience := r.profile.Reboot.Patience()
	for {
		if n.conn != nil {
			n.conn.Close()
		}
		attempt, cancel := context.WithTimeout(ctx, time.Minute)
		err := r.login(attempt, n)
		cancel()
		waited := time.Since(away.Since)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && (n.facts.Kernel.BootID != away.BootID || waited > min(shutdown, patience)):
			return r.noteAbsence(n, nil)
		case err != nil && (waited > patience || errors.Is(err, remote.ErrHostKeyChanged)):
			return errors.Join(fmt.Errorf("it is not back after %v (%s); look at its console, or raise reboot.wait", waited.Round(time.Second), err.Error()), r.noteAbsence(n, nil))
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(2*time.Second+waited/20, 20*time.Second)): // sshd holds early logins against their source
		}
	}
}
