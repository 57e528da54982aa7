// Package slurm takes idle nodes through the scheduler, so that timing them tramples no job.
package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

// Request says where in the scheduler to ask.
type Request struct{ Partition, Account, Reservation string }

// Allocation is a job that holds nodes until Release, or until hpcsetup is gone.
type Allocation struct {
	// Srun is shell that starts a step of it, given more options.
	Srun string
	// Held has Slurm's names for the hosts that were taken, and Refused why others could not be. The rest run no jobs.
	Held, Refused map[string]string
	// Ended is closed once the job is over.
	Ended   <-chan struct{}
	Release func()
}

// Allocate takes those of the hosts that are idle. Each is given with its kernel's name for itself, if that is known.
func Allocate(ctx context.Context, on session.Session, hosts map[string]string, request Request) (a Allocation, err error) {
	// A job can start between the look and the request.
	for range 3 {
		if a, err = attempt(ctx, on, hosts, request); !errors.Is(err, errBusy) {
			break
		}
	}
	return a, err
}

var errBusy = errors.New("other jobs got there first; try again, or use a --reservation")

const look = `bash -lc 'echo; echo "::path $PATH"; echo "::conf ${SLURM_CONF-}"' </dev/null 2>/dev/null || true`

func attempt(ctx context.Context, on session.Session, hosts map[string]string, request Request) (Allocation, error) {
	login, err := on.Ask(ctx, look)
	if err != nil {
		return Allocation{}, err
	}
	with := strings.TrimSpace(shell.Line("env", "PATH="+cmp.Or(login.First("path"), "/usr/local/bin:/usr/bin")))
	if conf := login.First("conf"); conf != "" {
		with += " SLURM_CONF=" + shell.Quote(conf)
	}
	script := "timeout 60 " + with + " sinfo -ahN -o '::node %N %n %T %P'\n"
	if request.Reservation != "" {
		script += with + " scontrol -o show reservation " + shell.Quote(request.Reservation) + ` | sed -n 's/.* Nodes=\([^ ]*\).*/::reserved \1/p'` + "\n"
	}
	marks, err := on.Ask(ctx, script)
	if err != nil {
		return Allocation{}, fmt.Errorf("cannot ask Slurm for its nodes: %w; see that sinfo works on the head, or go without Slurm: leave out --launcher, or for --switch set manage: {slurm: false}", err)
	}
	if request.Reservation != "" && marks["reserved"] == nil {
		return Allocation{}, fmt.Errorf("there is no reservation %q in Slurm; see `scontrol show reservation`", request.Reservation)
	}
	a, err := choose(marks, hosts, &request)
	if err != nil || len(a.Held) == 0 {
		return a, err
	}
	return a, a.hold(ctx, on, with, request)
}

type node struct {
	name, state string
	partitions  []string
}

// choose sorts the hosts, and without a partition takes the one in which most of them are idle.
func choose(marks session.Marks, hosts map[string]string, request *Request) (Allocation, error) {
	known, room := map[string]*node{}, map[string]int{}
	for _, line := range marks["node"] {
		if f := strings.Fields(line); len(f) == 4 {
			n := cmp.Or(known[f[0]], &node{name: f[0], state: f[2]})
			partition := strings.TrimSuffix(f[3], "*")
			known[f[0]], known[f[1]], n.partitions, room[partition] = n, n, append(n.partitions, partition), 0
		}
	}
	if _, exists := room[request.Partition]; request.Partition != "" && !exists {
		return Allocation{}, fmt.Errorf("there is no partition %q in Slurm; it has %s", request.Partition, strings.Join(slices.Sorted(maps.Keys(room)), ", "))
	}
	reserved, _ := hostlist.Expand(marks["reserved"]...) // an empty one takes no node
	a, idle := Allocation{Held: map[string]string{}, Refused: map[string]string{}, Release: func() {}}, map[string]*node{}
	for host, hostname := range hosts {
		short, _, _ := strings.Cut(hostname, ".")
		switch n := cmp.Or(known[hostname], known[short], known[host]); {
		case n == nil || slices.Contains([]string{"drained", "down", "fail", "inval"}, strings.TrimRight(n.state, "*~#!%$@^-")):
		case request.Reservation != "" && !slices.Contains(reserved, n.name):
			a.Refused[host] = "it is not in the reservation " + request.Reservation
		case n.state == "idle" || request.Reservation != "" && (n.state == "reserved" || n.state == "maint"):
			idle[host] = n
			for _, partition := range n.partitions {
				room[partition]++
			}
		default:
			a.Refused[host] = "Slurm says that it is " + n.state + "; validate again when it is idle"
		}
	}
	if request.Partition == "" && len(idle) > 0 {
		request.Partition = slices.MaxFunc(slices.Sorted(maps.Keys(room)), func(x, y string) int { return room[x] - room[y] })
	}
	for host, n := range idle {
		if slices.Contains(n.partitions, request.Partition) {
			a.Held[host] = n.name
		} else {
			a.Refused[host] = "it is not in the partition " + request.Partition + "; validate again with its own as --partition"
		}
	}
	return a, nil
}

// hold keeps salloc running on our connection, so that the nodes are freed however we end.
func (a *Allocation) hold(ctx context.Context, on session.Session, with string, request Request) error {
	args := []string{
		"--job-name=hpcsetup", "--exclusive", "--immediate=30", "--time=60", "--time-min=5", "--no-kill", "--kill-command=TERM",
		"--partition=" + request.Partition, "--nodelist=" + hostlist.Fold(slices.Sorted(maps.Values(a.Held))), fmt.Sprint("--nodes=", len(a.Held)),
	}
	for option, value := range map[string]string{"--account=": request.Account, "--reservation=": request.Reservation} {
		if value != "" {
			args = append(args, option+value)
		}
	}
	holding, letGo := context.WithCancel(context.WithoutCancel(ctx))
	granted, ended, complaint := make(chan string, 1), make(chan struct{}), ""
	go func() {
		defer close(ended)
		_ = on.Stream(holding, with+shell.Line(" salloc", append(args, "sh", "-c", `echo "::job $SLURM_JOB_ID"; exec sleep 86400`)...), func(line string) {
			if id, ok := strings.CutPrefix(line, "::job "); ok && len(granted) == 0 {
				granted <- id
			} else if strings.Contains(line, "error") || complaint == "" {
				complaint = line
			}
		})
	}()
	select {
	case id := <-granted:
		a.Srun, a.Ended = with+" srun --jobid="+shell.Quote(id), ended
		a.Release = func() {
			defer letGo()
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
			defer cancel()
			_, _ = on.Output(ctx, with+shell.Line(" scancel", id)) // ending salloc frees them too, a little later
		}
		return nil
	case <-ctx.Done():
		letGo()
		return ctx.Err()
	case <-ended:
		letGo()
		if strings.Contains(complaint, "busy") {
			return errBusy
		}
		return fmt.Errorf("the nodes could not be had from Slurm: %s; check --partition, --account and --reservation, and that %s may run jobs", complaint, on.User)
	}
}
