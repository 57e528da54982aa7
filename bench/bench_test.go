//go:build bench

// Package bench times hpcsetup beside its peers, on one lab and in one run. docs/performance.md has the method.
package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

var (
	nodes  = flag.Int("nodes", 16, "compute nodes")
	rounds = flag.Int("rounds", 3, "how often each cold install is timed")
	far    = flag.Bool("far", false, "install over links of 100 Mbit/s, 50 ms from the bastion")
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// clock collects timings by name, and reports their medians.
type clock map[string][]float64

func (c clock) time(name string, work func()) {
	began := time.Now()
	work()
	c[name] = append(c[name], time.Since(began).Seconds())
	if took := c[name][len(c[name])-1]; took > 1 {
		fmt.Printf("%-32s %8.2f s\n", name, took)
	}
}

// report is for work that has a limit and no peer.
func (c clock) report(names ...string) {
	for _, name := range names {
		fmt.Printf("RESULT %-24s %7.1f ms\n", name, 1000*c.median(name))
	}
}

func (c clock) median(name string) float64 {
	return slices.Sorted(slices.Values(c[name]))[len(c[name])/2]
}

func (c clock) compare(ours string, peers ...string) {
	for _, peer := range peers {
		fmt.Printf("RESULT %-24s %7.2f s   %-32s %7.2f s   peer/ours %5.2f\n", ours, c.median(ours), peer, c.median(peer), c.median(peer)/c.median(ours))
	}
}

// sharedConfig is the lab's ssh_config with connections to the matching hosts kept open, until the lab goes.
func sharedConfig(b *testing.B, l *Lab, hosts string) string {
	return Write(b, l.Path("shared_config"), fmt.Sprintf("Host %s\n  ControlMaster auto\n  ControlPersist 600\n  ControlPath %s\n%s",
		hosts, filepath.Join(os.TempDir(), filepath.Base(l.Dir)+"-%n"), Read(b, l.Path("ssh_config"))))
}

func pdsh(b *testing.B, l *Lab) {
	config := sharedConfig(b, l, "bastion")
	Exec(b, "ssh", "-F", config, "bastion", "true").Exits(0)
	Exec(b, "env", "PDSH_SSH_ARGS=-F "+config+" %h", "pdsh", "-S", "-R", "ssh", "-w", fmt.Sprintf("head,node[01-%02d]", l.Nodes), "true").Exits(0)
}

// traffic compares all that has crossed the bastion's outer link with the packages that an apply had to bring in.
func traffic(b *testing.B, l *Lab, apply Result) {
	var in, out, payload int64
	_, err := fmt.Sscan(l.Console(b, "bastion", "cd /sys/class/net/eth1/statistics; cat rx_bytes tx_bytes").Text(), &in, &out)
	require.NoError(b, err)
	for _, transfer := range Events[event.Transfer](apply) {
		if transfer.Inputs && transfer.Bytes == transfer.Total {
			payload += transfer.Total
		}
	}
	fmt.Printf("RESULT %d nodes: %.1f MB through the bastion for %.1f MB of packages: %.2f\n", l.Nodes, float64(in+out)/1e6, float64(payload)/1e6, float64(in+out)/float64(payload))
}

func BenchmarkInstallAndReplay(b *testing.B) {
	l, c := NewLab(b, *nodes, "--link-rate", map[bool]string{false: "0", true: "100mbit"}[*far]), clock{}
	place := func() {
		if *far {
			distance(b, l, 50*time.Millisecond)
		}
	}
	var result Result
	apply := func() { result = Run(b, "apply", l.Profile(), "--yes", "--no-validate", "--json").Exits(0) }
	var peer *ansible
	for round := range *rounds {
		if round > 0 {
			l.Renew(b)
			require.NoError(b, os.Remove(l.Path("profile.lock")))
		}
		place()
		c.time("cold apply", apply)
		fmt.Println("of which", result.Summary().Spent)
		traffic(b, l, result)
		for range 5 {
			c.time("no-change apply", apply)
			c.time("check", func() { Run(b, "check", l.Profile()).Exits(0) })
			c.time("pdsh true", func() { pdsh(b, l) })
		}
		if peer == nil {
			peer = newAnsible(b, l)
		}
		l.Renew(b)
		place()
		peer.prepare(b)
		c.time("Ansible with Mitogen, cold", func() { peer.run(b, "mitogen_free") })
		require.Contains(b, l.As(b, "hpcsetup", "head", "module load mvapich; mpiexec -hosts node01,node02 -n 2 osu_bw -m 1:1").Text(), "# OSU")
		for name, strategy := range map[string]string{"Ansible, no change": "free", "Ansible with Mitogen, no change": "mitogen_free"} {
			c.time(name, func() { require.NotRegexp(b, `changed=[1-9]`, peer.run(b, strategy)) })
		}
	}
	c.compare("cold apply", "Ansible with Mitogen, cold")
	c.compare("no-change apply", "Ansible, no change", "Ansible with Mitogen, no change", "pdsh true")
	c.compare("check", "pdsh true")
}
