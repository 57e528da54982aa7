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
	l, c := installedLab(b), clock{}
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
	fmt.Println("of which", result.Summary().Spent, "and", result.Summary().Verdict.Rounds, "rounds")
	fmt.Printf("RESULT %d runs of %d nodes: %d false alarms, %d warnings, %d runs with retests\n", *runs, *nodes, alarms, warnings, retested)

	// The floor is the same timings with those of a round side by side, and nothing else.
	loop, rounds, busy := "module load mvapich\n", "module load mvapich\n", map[string]bool{}
	for _, launch := range result.Events[event.Launch]() {
		if !strings.HasPrefix(launch.Command, "osu_bw -m 1048576:") {
			continue
		}
		if busy[launch.Nodes[0]] || busy[launch.Nodes[1]] {
			rounds, busy = rounds+"wait\n", map[string]bool{}
		}
		busy[launch.Nodes[0]], busy[launch.Nodes[1]] = true, true
		line := fmt.Sprintf("UCX_TLS=tcp,self UCX_NET_DEVICES=eth0 mpiexec -hosts %s -n 2 %s", strings.Join(launch.Nodes, ","), launch.Command)
		loop, rounds = loop+line+"\n", rounds+line+" &\n"
	}
	c.time("a loop of osu_bw", func() { l.As(b, "hpcsetup", "head", loop).Exits(0) })
	c.time("its rounds alone", func() { l.As(b, "hpcsetup", "head", rounds+"wait").Exits(0) })
	c.compare("validate", "a loop of osu_bw", "its rounds alone")
}
