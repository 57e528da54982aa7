package validate

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hpcsetup/hpcsetup/profiles/facts"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

//go:embed ladder.sh
var ladderFunctions string

// mostNames is how many each node looks up, which keeps the work from growing with the square of the cluster.
const mostNames = 64

func (n *node) ask(ctx context.Context, script string) (session.Marks, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errHung)
	defer cancel()
	return n.Session.Ask(ctx, shell.Bare(ladderFunctions)+script)
}

// climb checks all that needs no MPI, and drops the nodes that fail.
func (r *run) climb(ctx context.Context) {
	nodes := r.standing()
	answers := make([]session.Marks, len(nodes))
	each(nodes, func(i int, n *node) {
		var names []string
		for k := 0; k < min(len(nodes), mostNames) && n.SlurmName == ""; k++ {
			names = append(names, nodes[(i+k)%len(nodes)].Hostname)
		}
		programs := shell.Line("find_programs", r.Mpiexec, r.OSUBw, r.OSU("pt2pt", "osu_latency"), r.OSU("collective", "osu_barrier"))
		var err error
		if answers[i], err = n.ask(ctx, r.Environment+"look_for_job\n"+shell.Line("resolve", names...)+programs); err != nil {
			r.drop(n, &fault{rung: rungLogin, words: fmt.Sprintf("nothing can be run there as %s: %v", n.Session.User, err)})
		} else if n.can = answers[i]["can"]; answers[i]["job"] != nil && n.SlurmName == "" && !r.Force {
			n.dropped = true
			n.mark(event.Skipped, "it is running a Slurm job; validate again when it is idle, or with --force")
		}
	})
	r.checkNames(nodes, answers)
	r.checkLogins(ctx)
	for i, n := range nodes {
		if lacks := answers[i]["lacks"]; lacks != nil {
			r.drop(n, &fault{rung: rungPath, words: "it has no " + lacks[0] + "; install it at the same path on every node, as `hpcsetup apply` does"})
		}
	}
}

// checkNames blames a name that no other node can resolve on its owner, and any other on the node that cannot.
func (r *run) checkNames(nodes []*node, answers []session.Marks) {
	named, holders := map[string]*node{}, map[netip.Addr]int{}
	for _, n := range nodes {
		named[n.Hostname] = n
		for _, link := range n.Facts.Links {
			holders[link.Address.Addr()]++
		}
	}
	type miss struct {
		owner *node
		words string
	}
	misses, resolved := make([][]miss, len(nodes)), map[*node]bool{}
	for i, n := range nodes {
		for _, answer := range answers[i]["name"] {
			name, text, _ := strings.Cut(answer, " ")
			address, err := netip.ParseAddr(text)
			switch owner := named[name]; {
			case owner == nil:
			case owner == n && (err != nil || address.IsLoopback()):
				n.nameless = true
			case err != nil:
				misses[i] = append(misses[i], miss{owner, "does not resolve"})
			case holders[address] > 1 || !slices.ContainsFunc(owner.Facts.Links, func(l facts.Link) bool { return l.Address.Addr() == address }):
				misses[i] = append(misses[i], miss{owner, "resolves to the wrong address, " + text + ","})
			default:
				resolved[owner] = resolved[owner] || owner != n
			}
		}
	}
	const remedy = "; correct /etc/hosts or DNS, as `hpcsetup apply` does"
	for i, n := range nodes {
		var own []miss
		for _, m := range misses[i] {
			if resolved[m.owner] || len(nodes) == 2 {
				own = append(own, m)
			} else {
				r.drop(m.owner, &fault{rung: rungNames, words: "its name " + m.words + " on the other nodes" + remedy})
			}
		}
		if len(own) > 0 {
			names := lists.Collect(lists.Where(own, func(m miss) bool { return m.words == own[0].words }), func(m miss) string { return m.owner.Hostname })
			slices.Sort(names)
			r.drop(n, &fault{rung: rungNames, words: hostlist.Fold(names) + " " + own[0].words + " there" + remedy})
		}
	}
}

// checkLogins has each node log in to the next, and looks for firewalls between them.
func (r *run) checkLogins(ctx context.Context) {
	nodes := r.standing()
	if len(nodes) < 2 {
		return
	}
	ends := lists.Collect(nodes, func(n *node) end { return end{node: n} })
	j := checker(len(ends))
	j.time = func(round []pair, _ bool) []timing {
		return trials(ctx, ends, round, func(from, to end) (float64, error) { return 1, r.checkLogin(ctx, from, to) })
	}
	j.investigate(ring(len(ends)))
	r.dropDoubted(j, ends)
}

func (r *run) checkLogin(ctx context.Context, from, to end) error {
	reach := either(viaSlurm(from, to), shell.Line("knock", to.Address), shell.Line("log_in", to.Hostname, from.Address))
	marks, err := from.ask(ctx, shell.Line("route", from.Address, to.Address)+reach)
	if err != nil {
		return &fault{rung: rungLogin, words: err.Error()}
	}
	if link := marks.First("route"); link != "" && link != from.home.Name && (!r.rdma || marks["refused"] != nil) {
		return &fault{
			rung:    rungInterface,
			words:   fmt.Sprintf("its route to other nodes is through %s, and not %s, which has its address in the cluster; correct its routes, or set fabric.network", link, from.home.Name),
			inbound: "other nodes' routes to it are through " + link + "; correct them, or set fabric.network",
		}
	}
	if marks["refused"] != nil {
		cause := strings.NewReplacer(from.Session.User+"@"+to.Hostname+": ", "", to.Hostname, "NODE", to.Address, "NODE").Replace(strings.TrimSuffix(marks.First("refused"), "."))
		tail := fmt.Sprintf(" as %s (%s); give that user a key and known hosts for every node, as `hpcsetup apply` does", from.Session.User, cause)
		return &fault{rung: rungLogin, words: "it cannot log in to other nodes" + tail, inbound: "other nodes cannot log in to it" + tail}
	}
	if marks["blocked"] != nil {
		to.shielded.Store(true)
	}
	if marks["shielded"] != nil {
		from.shielded.Store(true)
	}
	return nil
}

// checker is a judge of what either works or does not.
func checker(nodes int) *judge {
	return &judge{subjects: nodes, nodes: nodes, check: true, bar: func(float64) float64 { return 1 }}
}

// dropDoubted drops the nodes that a checker has not cleared, and both ends of a broken path.
func (r *run) dropDoubted(j *judge, ends []end) {
	for _, d := range j.doubts() {
		if len(j.of[d]) == 0 {
			continue
		}
		broken := diagnose(j.best(d).err).seenBy(d)
		if d.isPath() {
			broken = &fault{rung: broken.rung, words: fmt.Sprintf("on the path from %s to %s alone, %s", ends[d.sender].Name, ends[d.receiver].Name, broken.words)}
		}
		for _, n := range d.nodes(ends) {
			if n.nameless && broken.rung != rungLogin && broken.rung != rungData {
				r.drop(n.node, &fault{rung: rungNames, words: namelessWords + ", and MPI does not start there (" + j.best(d).err.Error() + ")" + namelessRemedy})
			}
			r.drop(n.node, broken)
		}
	}
}

const (
	namelessWords  = "its own name resolves to loopback or to nothing"
	namelessRemedy = "; give it its address in /etc/hosts, as `hpcsetup apply` does"
)

// nodes returns the one or two that a doubt is about.
func (d doubt) nodes(ends []end) (about []end) {
	for _, i := range []int{d.sender, d.receiver} {
		if i != anyone {
			about = append(about, ends[i])
		}
	}
	return about
}
