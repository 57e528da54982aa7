//go:build full

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// bareState prints a node's packages, its /etc and /opt. docs/day-two.md lists what is left out here.
const bareState = `export LC_ALL=C; dpkg-query -W -f '${Package} ${Version} ${db:Status-Abbrev}\n'; apt-mark showauto; ls -A /opt; ls -d /var/*/hpcsetup 2>/dev/null || true
find /etc ! -name '*-' ! -name ld.so.cache -printf '%p %y %m %u %l\n' | sort
find /etc -type f ! -name '*-' ! -name ld.so.cache ! -name group ! -name gshadow -exec sha256sum {} + | sort -k 2; grep -vE '^(rdma|input|sgx|clock|kvm|render):' /etc/group`

func TestDayTwo(t *testing.T) {
	l := NewLab(t, 3, "--link-rate", "0")
	everywhere(t, l, "useradd -m -s /bin/bash -p '*' maria")
	before := map[string]string{}
	for _, host := range l.Hosts() {
		before[host] = l.Console(t, host, bareState).Text()
	}
	profile := l.Path("p.yaml")
	osu := map[string]string{"4.0": "none", "4.1": "7.5"}
	apply := func(t *testing.T, nodes int, mpi string, flags ...string) Result {
		l.Nodes = nodes
		l.WriteProfile(t, "p", "stack: {ofed: inbox, mpi: {use: mvapich@"+mpi+", from: conda-forge}, osu: "+osu[mpi]+"}\nusers: [maria]\nsshd: {root_login: no}\nreboot: {batch: 2}")
		return Run(t, append([]string{"apply", profile, "--yes", "--json"}, flags...)...).Exits(0)
	}
	loaded := func(t *testing.T, host string) string {
		return l.As(t, "maria", host, "module load mvapich; dirname $(dirname $(command -v mpiexec))").Text()
	}
	const old, fresh = "/opt/hpcsetup/mvapich/4.0", "/opt/hpcsetup/mvapich/4.1"
	chapter := func(name string, run func(*testing.T)) { require.True(t, t.Run(name, run)) }

	chapter("install", func(t *testing.T) { apply(t, 2, "4.0", "--no-validate") })
	chapter("a node is added, with nothing made again", func(t *testing.T) {
		assert.Empty(t, apply(t, 3, "4.0", "--no-validate").Events[event.Making]())
		mpiRunsEverywhere(t, l, "maria", "mvapich", hydra)
	})
	chapter("a node is replaced", func(t *testing.T) {
		l.Replace(t, "node02")
		l.Console(t, "node02", "useradd -m -s /bin/bash -p '*' maria").Exits(0)
		before["node02"] = l.Console(t, "node02", bareState).Text()
		_, remedy, _ := strings.Cut(applyJSON(t, 1, profile)["node02"].Reason, "forget the old key with: ")
		Exec(t, "sh", "-c", remedy).Exits(0)
		Open(t, "apply", profile, "--yes", "--no-validate").Expect("1 host not seen before").Type("y").Exits(0)
		assert.Equal(t, "node02", l.As(t, "maria", "node01", "ssh -o BatchMode=yes node02 hostname").Text())
	})
	chapter("a new version goes to one node first, and stands beside the old", func(t *testing.T) {
		result := apply(t, 3, "4.1", "--no-validate")
		assert.Equal(t, []event.Upgrade{{Component: "mpi", From: "mvapich@4.0 from conda-forge", To: "mvapich@4.1 from conda-forge"}}, result.Events[event.Plan]()[0].Upgrades)
		var order []string
		for _, step := range result.Events[event.Step]() {
			if step.Node != "head" && (len(order) == 0 || order[len(order)-1] != step.Node) {
				order = append(order, step.Node)
			}
		}
		assert.NotContains(t, order[1:], order[0], "the first node is through before another begins")
		assert.Equal(t, old, loaded(t, "node03"))
	})
	chapter("it becomes the default when asked, after validation", func(t *testing.T) {
		assert.Equal(t, 3, apply(t, 3, "4.1", "--switch").Summary().Verdict.Accepted)
		assert.Equal(t, fresh, loaded(t, "node03"))
	})
	chapter("changing back sends nothing, and the default waits for a validation", func(t *testing.T) {
		result := apply(t, 3, "4.0", "--no-validate")
		assert.Empty(t, result.Events[event.Transfer]())
		assert.Empty(t, changed(result.Summary()))
		assert.Contains(t, Run(t, "apply", profile, "--yes", "--switch").Exits(1).Stdout, "the default modules stay as they were")
		assert.Equal(t, fresh, loaded(t, "node03"))
	})
	chapter("the old version is the default again", func(t *testing.T) {
		// 4.0 comes with no osu_bw. That of 4.1 looks for its MPI from its own place, so a copy beside the old libraries times those.
		const program = "/libexec/osu-micro-benchmarks/mpi/pt2pt/osu_bw"
		everywhere(t, l, "install -D "+fresh+program+" /srv"+program+"; ln -s "+old+"/lib /srv; ln -s /srv"+program+" /usr/local/bin")
		osu["4.0"] = "existing"
		result := apply(t, 3, "4.0", "--switch")
		assert.Equal(t, 3, result.Summary().Verdict.Accepted)
		assert.Empty(t, result.Events[event.Transfer]())
		for _, host := range l.Hosts() {
			assert.Equal(t, old, loaded(t, host))
		}
	})
	chapter("the history has each run", func(t *testing.T) {
		assert.Regexp(t, `apply +\S+p.yaml +4 of 4 ok, 0 steps`, Run(t, "history").Text())
	})
	chapter("remove leaves the nodes as they were, and what the site has added", func(t *testing.T) {
		l.Online(t, "node03", "apt-get install -y --no-install-recommends tcl; echo '10.9.9.9 storage' >>/etc/hosts")
		Run(t, "remove", profile).Exits(2)
		assert.Contains(t, Run(t, "remove", profile, "--yes").Text(), "Removed hpcsetup's changes from 4 nodes")
		for _, host := range []string{"head", "node01", "node02"} {
			assert.Equal(t, before[host], l.Console(t, host, bareState).Text(), host)
		}
		l.SSH(t, "node03", "echo 'puts 1' | tclsh && grep storage /etc/hosts && ! command -v ibv_devices && sudo test ! -e /home/maria/.ssh").Exits(0)
		assert.Contains(t, Run(t, "history", "last", "--nodes", "node01").Text(), "node01: Removing rdma-core")
		assert.Contains(t, Run(t, "remove", profile, "--yes").Text(), "from 0 nodes")
	})
}
