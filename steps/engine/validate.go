package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
	"github.com/hpcsetup/hpcsetup/steps/slurm"
	"github.com/hpcsetup/hpcsetup/steps/validate"
)

// Validation adjusts how nodes are timed.
type Validation struct {
	// Only is true of a run that does nothing else, which on a cluster that hpcsetup did not install needs no root.
	Only     bool
	AllPairs bool
	// Against is the range of known-good partners.
	Against string
	// Slurm, if set, has idle nodes taken through the scheduler.
	Slurm *slurm.Request
}

// fewPartners are enough for fewer subjects than that. More subjects get as many partners as they are.
const fewPartners = 4

var errJobEnded = errors.New("the Slurm job ended before the validation did; ask for a partition with a longer limit")

// Validate times the fabric, after Probe.
func (r *Run) Validate(ctx context.Context) error {
	r.remember("validate")
	return r.validateThrough(ctx, r.Slurm, r.resolve)
}

// validateThrough takes the nodes from Slurm if there is a request. ready runs once they are held.
func (r *Run) validateThrough(ctx context.Context, request *slurm.Request, ready func(context.Context) error) error {
	var job slurm.Allocation
	if request != nil && len(r.connected()) > 0 {
		var err error
		if job, err = r.allocate(ctx, *request); err != nil {
			return err
		}
		defer job.Release()
	}
	if err := ready(ctx); err != nil {
		return err
	}
	for _, n := range r.nodes {
		if reason, refused := job.Refused[n.name]; refused {
			n.stop(held{event.Skipped, reason})
		}
	}
	return r.validate(ctx, job)
}

// validateInstalled ends an apply. Modules become the default only once they have run the way that users' jobs will.
func (r *Run) validateInstalled(ctx context.Context) error {
	var request *slurm.Request
	if r.Switch && profiles.On(r.profile.Manage.Slurm) && slices.ContainsFunc(r.active(), func(n *node) bool { return n.facts.Tools["slurmd"] != "" }) {
		request = &slurm.Request{}
	}
	if err := r.validateThrough(ctx, request, func(context.Context) error { return nil }); err != nil || !r.Switch {
		return err
	}
	return r.switchDefaults(ctx)
}

func (r *Run) allocate(ctx context.Context, request slurm.Request) (slurm.Allocation, error) {
	hosts := map[string]string{}
	for _, n := range lists.Where(r.nodes, func(n *node) bool { return n.selected && n.role.IsCompute || n.partner }) {
		hosts[n.name] = n.facts.Hostname
	}
	r.phase("asking Slurm for the idle nodes")
	job, err := slurm.Allocate(ctx, r.session(r.connected()[0]), hosts, request)
	// pam_slurm_adopt lets a user in only where they have a job.
	each(lists.Where(r.nodes, func(n *node) bool { return err == nil && n.conn == nil && job.Held[n.name] != "" }), func(n *node) error {
		_ = r.connect(ctx, n) // it keeps the reason that it has
		return nil
	})
	return job, err
}

// cast returns the nodes that should be timed, and those that take part. The head joins in if one would be alone.
func (r *Run) cast() (expected, timed []*node) {
	expected = lists.Where(r.nodes, func(n *node) bool { return n.selected && n.role.IsCompute })
	timed = lists.Where(expected, (*node).usable)
	partners := lists.Where(r.nodes, func(n *node) bool { return n.partner && n.usable() })
	if head := r.nodes[0]; len(timed) == 1 && r.Against == "" && timed[0] != head && head.usable() {
		if timed = append(timed, head); head.selected {
			expected = append(expected, head)
		}
	}
	return expected, append(timed, partners[:min(len(partners), max(fewPartners, len(timed)))]...)
}

func (r *Run) validate(ctx context.Context, job slurm.Allocation) error {
	expected, timed := r.cast()
	for _, n := range r.active() {
		n.result.Status = event.OK
	}
	leave := func(reason string) error {
		for _, n := range timed {
			n.result.Status, n.result.Reason = event.Untested, reason
		}
		return ctx.Err()
	}
	if !slices.ContainsFunc(timed, func(n *node) bool { return n.selected }) {
		return ctx.Err()
	}
	if r.Against != "" && !timed[len(timed)-1].partner {
		return leave("none of the partners that --against names could be used: " + lists.Where(r.nodes, func(n *node) bool { return n.partner })[0].result.Reason)
	}
	benchmark, err := timed[0].target.Benchmark()
	if err != nil {
		return leave(err.Error())
	}
	nodes := make([]validate.Node, len(timed))
	for i, n := range timed {
		nodes[i] = validate.Node{Member: n.member, Facts: n.facts, Session: r.session(n), Helper: !n.selected, SlurmName: job.Held[n.name]}
	}
	timing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-job.Ended:
			stop(errJobEnded)
		case <-timing.Done():
		}
	}()
	kept := &record.Run{}
	test := validate.Test{
		Benchmark: benchmark, Fabric: r.profile.Fabric, Srun: job.Srun, Emit: r.tap(kept),
		LiftedMemlock: r.cluster.LiftsMemlock(), AllPairs: r.AllPairs, Force: r.Force,
	}
	validated := r.stage("validating")
	verdict, results := test.Run(timing, nodes)
	if validated(); ctx.Err() != nil {
		return leave("interrupted before it was timed")
	} else if timing.Err() != nil {
		return leave(errJobEnded.Error())
	}
	for _, n := range timed {
		result := results[n.name]
		result.Changed = n.result.Changed
		n.result = result
	}
	r.resume(ctx)
	r.qualify()
	good := lists.Where(expected, func(n *node) bool { return n.result.Status == event.OK })
	verdict.Of, verdict.Accepted, verdict.Good = len(expected), len(good), hostlist.Fold(names(good))
	verdict.Bad = hostlist.Fold(names(lists.Where(expected, func(n *node) bool { return n.result.Status != event.OK })))
	r.verdict = &verdict
	r.keep(kept, expected)
	return nil
}

// tap passes events on, and adds to a record those that it keeps.
func (r *Run) tap(kept *record.Run) event.Sink {
	var mu sync.Mutex
	return func(e event.Event) {
		r.Emit(e)
		mu.Lock()
		defer mu.Unlock()
		switch e := e.(type) {
		case event.Pair:
			kept.Pairs = append(kept.Pairs, e)
		case event.Launch:
			kept.Launches = append(kept.Launches, e)
		}
	}
}

func (r *Run) keep(kept *record.Run, expected []*node) {
	kept.Started, kept.Summary, kept.Thresholds = r.started, r.Summary(), r.profile.Fabric.Thresholds.OrDefaults()
	kept.Name, kept.Whole = cmp.Or(r.profile.Name, strings.TrimSuffix(filepath.Base(r.profile.Handle()), ".yaml")), r.Nodes+r.Against == ""
	kept.Profile = cmp.Or(profiles.LocalPath(".", r.profile.File), r.profile.Handle())
	kept.Stack = slices.DeleteFunc(r.cluster.Stack.Labels(), func(label string) bool { return label == "" })
	subjects := lists.Set(names(expected))
	for _, n := range lists.Where(r.nodes, func(n *node) bool { return n.selected }) {
		kept.Machines = append(kept.Machines, record.Machine{
			Name: n.name, Hostname: cmp.Or(n.member.Hostname, n.name), Model: n.facts.Model, OS: n.facts.OS, Kernel: n.facts.Kernel.Running, Subject: subjects[n.name],
		})
	}
	if err := kept.Save(); err != nil {
		r.verdict.Notes = append(r.verdict.Notes, "This run could not be kept for reports: "+err.Error())
	}
}
