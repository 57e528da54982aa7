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
)

var (
	nodes  = flag.Int("nodes", 16, "compute nodes")
	rounds = flag.Int("rounds", 3, "how often each cold install is timed")
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

// clock collects timings by name, and reports their medians.
type clock map[string][]float64

func (c clock) time(name string, work func()) {
	began := time.Now()
	work()
	c[name] = append(c[name], time.Since(began).Seconds())
	fmt.Printf("%-32s %8.2f s\n", name, c[name][len(c[name])-1])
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

func BenchmarkInstallAndReplay(b *testing.B) {
	l, c := NewLab(b, *nodes, "--link-rate", "0"), clock{}
	apply := func() { Run(b, "apply", l.Profile(), "--yes", "--no-validate").Exits(0) }
	var peer *ansible
	for round := range *rounds {
		if round > 0 {
			l.Renew(b)
			require.NoError(b, os.Remove(l.Path("profile.lock")))
		}
		c.time("cold apply", apply)
		for range 5 {
			c.time("no-change apply", apply)
			c.time("check", func() { Run(b, "check", l.Profile()).Exits(0) })
			c.time("pdsh true", func() { pdsh(b, l) })
		}
		if peer == nil {
			peer = newAnsible(b, l)
		}
		l.Renew(b)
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
