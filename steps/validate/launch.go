package validate

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

//go:embed launch.sh
var launchFunctions string

// timedOut is the exit status that timeout(1) gives.
const timedOut = 124

// lingering is how long an MPI may take to end once all its results are in. Those on UCX can hang there, which says nothing of a node.
const lingering = 4 * time.Second

var errLingers = errors.New("it does not end")

// hopeless is what Hydra says before it waits for ever.
var hopeless = regexp.MustCompile(`execvp error|unable to connect from`)

// launch runs a load with one rank on each end, from the first. What it returns counts only if the error is nil.
func (r *run) launch(ctx context.Context, l load, row func(int, float64), ends ...end) (*output, error) {
	began, out := time.Now(), &output{load: l, row: row}
	bounded, cancel := context.WithTimeoutCause(ctx, l.deadline+15*time.Second, errors.New("the node stopped answering"))
	defer cancel()
	bounded, giveUp := context.WithCancelCause(bounded)
	defer giveUp(nil)
	ending := time.AfterFunc(time.Hour, func() { giveUp(errLingers) })
	defer ending.Stop()
	err := ends[0].Session.Stream(bounded, r.script(l, ends), func(line string) {
		if !out.read(line) {
			r.Emit(event.Log{Node: ends[0].Name, Line: line})
		}
		if hopeless.MatchString(line) {
			giveUp(&remote.ExitError{Status: 1})
		}
		if out.whole() {
			ending.Reset(lingering)
		}
	})
	if err != nil {
		reap(ctx, began, ends)
	}
	if errors.Is(err, errLingers) {
		r.lingered.Add(1)
		var sent string
		sent, err = ends[0].Session.Output(ctx, launchFunctions+r.count(ends[0]))
		out.read(sent)
	}
	switch exit, exited := errors.AsType[*remote.ExitError](err); {
	case err == nil:
		err = out.verify(lists.Collect(ends, func(e end) string { return e.Facts.Hostname }))
	case out.corrupt:
		err = errCorrupt
	case exited && exit.Status == timedOut:
		err = fmt.Errorf("%s gave no result in %.0f s%s", l.name(), l.deadline.Seconds(), strings.TrimSuffix(": "+out.complaint, ": "))
	case exited:
		err = fmt.Errorf("%s did not run: %s", l.name(), out.complaintOr(exit.Error()))
	}
	if ctx.Err() == nil {
		r.Emit(event.Launch{
			Nodes: lists.Collect(ends, func(e end) string { return e.Name }), Rail: ends[0].Rail, Error: words(err),
			Command: strings.TrimSpace(shell.Line(l.name(), l.args...)), Output: append([]string{}, out.lines...),
		})
	}
	return out, err
}

func reap(ctx context.Context, began time.Time, ends []end) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	args := []string{strconv.Itoa(int(time.Since(began).Seconds()) + 1)}
	for _, link := range ends[0].Facts.Links {
		args = append(args, link.Address.Addr().String())
	}
	each(ends[1:], func(_ int, e end) {
		_, _ = e.Session.Output(ctx, launchFunctions+shell.Line("reap", args...)) // ranks have their own deadline too
	})
}

// viaSlurm is true of nodes that were all taken through the scheduler.
func viaSlurm(ends ...end) bool {
	return !slices.ContainsFunc(ends, func(e end) bool { return e.SlurmName == "" })
}

// count is shell that prints how much an end has sent.
func (r *run) count(e end) string {
	return either(r.rdma, shell.Line("sent_on_port", e.Port.Device, strconv.Itoa(e.Port.Number)), shell.Line("sent_on_link", e.Link.Name))
}

func (r *run) script(l load, ends []end) string {
	deadline, first, count := strconv.Itoa(int(l.deadline.Seconds())), ends[0], r.count(ends[0])
	// The launcher's own traffic must keep off addresses that every node has, such as docker0's.
	subnets := lists.Collect(ends, func(e end) string { return e.home.Address.Masked().String() })
	slices.Sort(subnets)
	setUp := "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\n"
	if only := strings.Join(slices.Compact(subnets), ","); !first.able("exclude") {
		setUp += shell.Line("export", "OMPI_MCA_oob_tcp_if_include="+only, "PRTE_MCA_oob_tcp_if_include="+only)
	}
	ranks := shell.Line(` sh -c "$rank" rank`, append([]string{deadline, r.settings(l, ends), l.program}, l.args...)...)
	return launchFunctions + r.Environment + setUp + count + "timeout --foreground -k 3 " + deadline + " " + strings.TrimSpace(r.launcher(ends)) + ranks + count
}

func (r *run) launcher(ends []end) string {
	hosts, count := strings.Join(lists.Collect(ends, func(e end) string { return e.Hostname }), ","), strconv.Itoa(len(ends))
	switch {
	case viaSlurm(ends...):
		hosts = strings.Join(lists.Collect(ends, func(e end) string { return e.SlurmName }), ",")
		options := []string{"--distribution=arbitrary", "--nodelist=" + hosts, "--ntasks=" + count, "--cpu-bind=none", "--kill-on-bad-exit"}
		if pmi := map[string]string{"hydra": "pmi2", "openmpi": "pmix"}[r.Launcher]; slices.Contains(ends[0].Facts.PMI, pmi) {
			options = append(options, "--mpi="+pmi)
		}
		// Checks share nodes. Slurm before 20.11 allows that unasked, and does not know the option.
		return "env SLURM_OVERLAP=1 " + shell.Line(r.Srun, options...)
	case r.Launcher == "openmpi":
		return shell.Line(shell.Quote(r.Mpiexec)+" ${LD_LIBRARY_PATH:+-x LD_LIBRARY_PATH}", "--host", hosts, "--map-by", "node", "--bind-to", "none", "-n", count)
	}
	return shell.Line(shell.Quote(r.Mpiexec), "-launcher", "ssh", "-iface", ends[0].home.Name, "-hosts", hosts, "-ppn", "1", "-n", count)
}
