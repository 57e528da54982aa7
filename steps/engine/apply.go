package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Apply writes the lock, carries out the last Plan, and ends with validation if asked to.
func (r *Run) Apply(ctx context.Context, validate bool) error {
	if len(r.active()) == 0 {
		return nil
	}
	for _, n := range r.active() {
		n.result.Status = ""
	}
	if err := r.acceptDownloads(ctx); err != nil {
		return err
	}
	if nodes := r.rebooting(); len(nodes) > 0 && !r.Reboot && r.Operator != nil {
		r.Reboot = r.Operator.MayReboot(ctx, nodes)
	}
	r.remember("apply")
	defer r.releaseAll()
	if err := r.leaseAll(ctx, lists.Where(r.active(), func(n *node) bool { return len(n.gaps) > 0 || n.facts.Leftovers })); err != nil {
		return err
	}
	nodes := r.active()
	for _, n := range r.nodes {
		if n.progress = newProgress(n.todo()); !n.selected || !n.usable() {
			close(n.progress.ended)
		}
	}
	if err := r.profile.SaveLock(r.cluster.Lock); err != nil {
		return fmt.Errorf("cannot write the lock, so nothing was changed: %w", err)
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return len(n.gaps) > 0 }) {
		r.phase("installing")
	}
	installed := r.stage("installing")
	// Work that no node waits for any more, because they have all failed, is called off.
	supplyCtx, callOff := context.WithCancel(ctx)
	var background sync.WaitGroup
	r.startSupplies(supplyCtx, &background)
	gates := r.newGates()
	each(nodes, func(n *node) error {
		defer close(n.progress.ended)
		n.result.Status = event.OK
		if install := func() error { return r.install(ctx, n, gates) }; r.inTurn(n, gates.routes) {
			n.stop(gates.upgrade.pass(install))
		} else {
			n.stop(install())
		}
		r.Emit(event.Installed{Node: n.name, Result: n.result})
		return nil
	})
	callOff()
	background.Wait()
	// A jump host that rebooted took the connections behind it along.
	each(lists.Where(r.active(), func(n *node) bool { return !n.conn.Alive() }), func(n *node) error { return r.login(ctx, n) })
	r.discard(ctx)
	if err := r.endRollout(); err != nil {
		return err
	}
	if installed(); validate {
		return r.validateInstalled(ctx)
	}
	r.resume(ctx)
	r.qualify()
	return ctx.Err()
}

func (r *Run) acceptDownloads(ctx context.Context) error {
	if len(r.unverified) > 0 && !r.TrustDownloads && (r.Operator == nil || !r.Operator.Accept(ctx, r.unverified)) {
		return cmp.Or(ctx.Err(), error(&profiles.Error{Message: "the plan has downloads with no published digest, so nothing was changed; check them, then add --trust-downloads, once"}))
	}
	return nil
}

// install runs one node's batches in order, while its later artifacts arrive.
func (r *Run) install(ctx context.Context, n *node, gates gates) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := n.batches()
	arrivals := make([]chan error, len(batches))
	for i, batch := range batches {
		arrivals[i] = make(chan error, 1)
		if batch.Artifact == nil {
			arrivals[i] <- nil
			continue
		}
		go func() {
			// If these steps fail, nobody waits for the artifact.
			if n.progress.await(r.cluster.RelayNeeds()) == nil {
				arrivals[i] <- r.supplyOf(batch.Artifact).deliver(ctx, n)
			}
		}()
	}
	for i, batch := range batches {
		err := <-arrivals[i]
		if headErr := r.nodes[0].progress.await(batch.Steps[0].AwaitsHead); headErr != nil {
			return elsewhere(ctx, "waiting for "+r.nodes[0].name, headErr)
		}
		if sshd, onTrial := batch.SSHD(); onTrial {
			err = gates.sshd.pass(ctx, n, func() error { return r.trySSHD(ctx, n, batch, sshd, gates.sshd) })
		} else if reboot, reboots := batch.Reboot(); reboots {
			err = r.reboot(ctx, n, batch, reboot, gates)
		} else if err == nil {
			err = r.runBatch(ctx, n, batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) runBatch(ctx context.Context, n *node, batch steps.Batch) error {
	return r.runScript(ctx, n, batch.Steps[0].Name, batch.Script(func(user string) string { return r.keys[user].Private }))
}

// runScript runs a job that starts at a step, and follows its marks.
func (r *Run) runScript(ctx context.Context, n *node, current, script string) error {
	percent := -1
	job := store.Job{
		Name:   applyJob,
		Script: n.library + script,
		Mark: func(line string) bool {
			if step, ok := strings.CutPrefix(line, steps.MarkBegin); ok {
				current = step
				r.Emit(event.Step{Node: n.name, Step: step})
			} else if step, ok := strings.CutPrefix(line, steps.MarkDone); ok {
				r.finishStep(n, step)
			} else if what, ok := strings.CutPrefix(line, steps.MarkWait); ok {
				r.Emit(event.Waiting{Node: n.name, For: what})
			} else if text, ok := strings.CutPrefix(line, steps.MarkPercent); !ok {
				return false
			} else if now, _ := strconv.Atoi(text); now > percent {
				percent = now
				r.Emit(event.Percent{Node: n.name, Percent: min(percent, 100)})
			}
			return true
		},
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := job.Run(ctx, n.host(), r.Emit); errors.Is(err, context.Canceled) {
		return held{event.Skipped, fmt.Sprintf("interrupted; its step %q, and the rest of that job, still run to their end (log: %s)", current, remote.JobLog(applyJob))}
	} else if err != nil {
		return fmt.Errorf("%s: %w", current, err)
	}
	return nil
}

func (r *Run) finishStep(n *node, step string) {
	if n.progress.finish(step) {
		n.result.Changed++
		n.facts.Drained = n.facts.Drained || step == steps.StepDrain
		r.Emit(event.Step{Node: n.name, Step: step, Done: true})
	}
}

// discard removes the copies of artifacts from the nodes that are done. A node that is not keeps them, to resume from.
func (r *Run) discard(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	received := map[*node]bool{}
	for _, s := range r.supplies {
		for _, n := range s.nodes {
			received[n] = true
		}
	}
	each(lists.Where(r.active(), func(n *node) bool { return received[n] || n.facts.Leftovers }), func(n *node) error {
		if err := r.store.Discard(ctx, n.host()); err != nil {
			r.Emit(event.Log{Node: n.name, Line: "could not clear " + steps.Cache + ": " + err.Error()})
		}
		return nil
	})
}
