//go:build bench

package bench

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

var logged = flag.Int("logged", 2000, "how many kB each of a thousand targets logs")

// BenchmarkThousandTargets gives the lab's real sshds a thousand names. Each node is in the middle of a job, which hpcsetup follows
// under every name, and which then logs as fast as it can. Afterwards it refuses the names that share a machine, as it should.
func BenchmarkThousandTargets(b *testing.B) {
	l := NewLab(b, *nodes, "--link-rate", "0")
	each, config := (1000+l.Nodes-1)/l.Nodes, ""
	for _, node := range lab.Compute(l.Nodes) {
		l.SetSSHD(b, node, "MaxStartups 200")
		config += fmt.Sprintf("Host %s-*\n  HostName %s\n  ProxyJump bastion\n", node, l.Address(b, node))
	}
	Write(b, l.Path("many_config"), config+Read(b, l.Path("ssh_config")))
	profile := Write(b, l.Path("many.yaml"), fmt.Sprintf("version: 1\nssh: {config: many_config}\nnodes:\n  compute: node[01-%02d]-[1-%d]\nstack: {mpi: none}\n", l.Nodes, each))
	measure := func(name string, run func() (megabytes int64)) {
		for _, node := range lab.Compute(l.Nodes) {
			l.Console(b, node, "mkdir -p /run/hpcsetup /var/log/hpcsetup; echo someone >/run/hpcsetup/apply.lock; : >/var/log/hpcsetup/apply.log\n"+
				shell.Line("systemd-run flock /run/hpcsetup/apply.lock sh -c", fmt.Sprintf(
					"until [ -e /run/go ]; do sleep 0.2; done; rm /run/go; seq -f %%099.0f %d >>/var/log/hpcsetup/apply.log", 10**logged))).Exits(0)
		}
		done := make(chan int64)
		go func() {
			defer close(done)
			done <- run()
		}()
		for _, node := range lab.Compute(l.Nodes) {
			l.Await(b, node, fmt.Sprintf(`sleep 1; [ "$(pgrep -cx tail)" = %d ]`, each))
		}
		var megabytes int64
		clock{}.time(name+", logging", func() {
			for _, node := range lab.Compute(l.Nodes) {
				l.Console(b, node, "touch /run/go").Exits(0)
			}
			megabytes = <-done
		})
		fmt.Printf("RESULT %s: %d targets log %d kB each, in at most %d MB\n", name, each*l.Nodes, *logged, megabytes)
	}
	measure("the live view", func() int64 {
		return Open(b, "apply", profile, "--yes", "--no-validate").Exits(1).Megabytes
	})
	// Last, since a program starts out with the peak of this one, which reading all that output raises.
	measure("--json", func() int64 {
		result := Run(b, "check", profile, "--json").Exits(1)
		twins := 0
		for _, node := range result.Summary().Nodes {
			twins += strings.Count(node.Reason, "list a machine once")
		}
		require.Equal(b, (each-1)*l.Nodes, twins, "none was dropped")
		return result.Megabytes
	})
}
