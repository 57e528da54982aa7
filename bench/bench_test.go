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

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

var (
	nodes  = flag.Int("nodes", 16, "compute nodes")
	rounds = flag.Int("rounds", 3, "how often each thing is timed")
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
