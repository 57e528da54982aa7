package e2e

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

func TestMain(m *testing.M) { os.Exit(Main(m)) }

//go:embed testdata/hello.c
var helloSource string

// mpiRunsEverywhere does what a user does on the head: load a module, compile, copy, and launch across all the nodes.
func mpiRunsEverywhere(t *testing.T, l *Lab, user, module, launch string) {
	t.Helper()
	out := l.As(t, user, "head", fmt.Sprintf(`module load %s
printf %%s %s >hello.c
mpicc -o hello hello.c
for node in $(cat /etc/hpcsetup/hostfile); do scp -q hello $node:; done
%s -n %d ./hello`, module, shell.Quote(helloSource), launch, l.Nodes)).Text()
	for _, node := range lab.Compute(l.Nodes) {
		assert.Contains(t, out, fmt.Sprintf("%s is one of %d, sum %d", node, l.Nodes, l.Nodes*(l.Nodes-1)/2))
	}
}

const (
	hydra   = "mpiexec -f /etc/hpcsetup/hostfile"
	openMPI = "mpiexec --hostfile /etc/hpcsetup/hostfile --map-by node"
)

// atLinkRate holds every compute node to what the lab's 100 Mbit/s links can carry.
func atLinkRate(t *testing.T, l *Lab, summary event.Summary) {
	t.Helper()
	for _, node := range lab.Compute(l.Nodes) {
		result := summary.Nodes[node]
		assert.Equal(t, event.OK, result.Status, result.Reason)
		assert.InDelta(t, 11.5, result.SendMBps, 1, node)
		assert.InDelta(t, 11.5, result.RecvMBps, 1, node)
	}
}

func changed(summary event.Summary) map[string]int {
	counts := map[string]int{}
	for name, result := range summary.Nodes {
		if result.Changed > 0 {
			counts[name] = result.Changed
		}
	}
	return counts
}

// noise does not compress.
func noise(size int) string {
	text := make([]byte, size)
	_, _ = rand.Read(text)
	return string(text)
}

func applies(t *testing.T, profile string, flags ...string) string {
	t.Helper()
	out := Run(t, append([]string{"apply", profile, "--yes", "--no-validate"}, flags...)...).Text()
	Run(t, "check", profile).Exits(0)
	return out
}

func everywhere(t *testing.T, l *Lab, script string) {
	t.Helper()
	for _, host := range l.Hosts() {
		l.Console(t, host, script).Exits(0)
	}
}
