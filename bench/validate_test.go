//go:build bench

package bench

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

var runs = flag.Int("runs", 20, "how often a healthy lab is validated")

// BenchmarkValidation counts false alarms on a healthy lab, and times the same launches one after another.
func BenchmarkValidation(b *testing.B) {
	l, c := NewLab(b, *nodes), clock{}
	Run(b, "apply", l.Profile(), "--yes", "--no-validate").Exits(0)
	var result Result
	alarms, warnings, retested := 0, 0, 0
	for range *runs {
		c.time("validate", func() { result = Run(b, "validate", l.Profile(), "--json") })
		summary := result.Summary()
		for name, node := range summary.Nodes {
			if warnings += len(node.Warnings); !assert.Equal(b, event.OK, node.Status, "%s: %s", name, node.Reason) {
				alarms++
			}
		}
		retested += min(1, summary.Verdict.Rounds-4-*nodes%2)
	}
	fmt.Printf("RESULT %d runs of %d nodes: %d false alarms, %d warnings, %d runs with retests\n", *runs, *nodes, alarms, warnings, retested)

	loop := "module load mvapich\n"
	for _, launch := range Events[event.Launch](result) {
		if strings.HasPrefix(launch.Command, "osu_bw -m 1048576:") {
			loop += fmt.Sprintf("UCX_TLS=tcp,self UCX_NET_DEVICES=eth0 mpiexec -hosts %s -n 2 %s\n", strings.Join(launch.Nodes, ","), launch.Command)
		}
	}
	c.time("a loop of osu_bw", func() { l.As(b, "hpcsetup", "head", loop).Exits(0) })
	c.compare("validate", "a loop of osu_bw")
}
