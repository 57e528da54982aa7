package validate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// judged runs the schedule on a model of a 100 MB/s fabric, and returns the nodes that are not ok.
func judged(t *testing.T, nodes int, model func(p pair, retest bool) float64) (blamed map[int]event.Result, rounds int) {
	t.Helper()
	j := judge{rdma: true, time: func(round []pair, retest bool) (timings []timing) {
		rounds++
		busy := map[int]bool{}
		for _, p := range round {
			require.False(t, busy[p.sender] || busy[p.receiver] || p.sender == p.receiver, "pairs of a round must be disjoint")
			busy[p.sender], busy[p.receiver] = true, true
			if timings = append(timings, timing{pair: p, mbps: model(p, retest)}); model(p, retest) == 0 {
				timings[len(timings)-1].err = errors.New("no route")
			}
		}
		return timings
	}}
	for i := range nodes {
		j.names, j.ceilings = append(j.names, fmt.Sprint("n", i)), append(j.ceilings, 100)
	}
	j.investigate()
	blamed = map[int]event.Result{}
	for i := range nodes {
		if result := j.result(i); result.Status != event.OK {
			blamed[i] = result
		}
	}
	return blamed, rounds
}

func slowIf(slow bool, mbps float64) float64 {
	if slow {
		return mbps
	}
	return 96
}

func TestHealthyClustersPassInAFixedNumberOfRounds(t *testing.T) {
	for _, nodes := range []int{2, 3, 16, 1001} {
		blamed, rounds := judged(t, nodes, func(pair, bool) float64 { return 96 })
		assert.Empty(t, blamed)
		assert.LessOrEqual(t, rounds, 3)
	}
}

func TestOneBadNodeIsNamedWhereverItStands(t *testing.T) {
	for nodes := 3; nodes < 10; nodes++ {
		for bad := range nodes {
			for reason, model := range map[string]func(pair, bool) float64{
				"slow when sending, with every partner":   func(p pair, _ bool) float64 { return slowIf(p.sender == bad, 85) },
				"slow when receiving, with every partner": func(p pair, _ bool) float64 { return slowIf(p.receiver == bad, 50) },
				"no route": func(p pair, _ bool) float64 { return slowIf(p.sender == bad || p.receiver == bad, 0) },
			} {
				blamed, _ := judged(t, nodes, model)
				require.Len(t, blamed, 1, "%s: node %d of %d: %v", reason, bad, nodes, blamed)
				assert.Contains(t, blamed[bad].Reason, reason)
			}
		}
	}
}

func TestAClusterThatIsSlowAllOverFails(t *testing.T) {
	blamed, _ := judged(t, 6, func(pair, bool) float64 { return 70 })
	assert.Len(t, blamed, 6)
}

func TestOneSlowTimingBlamesNobody(t *testing.T) {
	blamed, _ := judged(t, 6, func(p pair, retest bool) float64 { return slowIf(p.sender == 2 && !retest, 40) })
	assert.Empty(t, blamed)
}

func TestOnlyARealRunOnTheRightHostsCounts(t *testing.T) {
	const good = "::packets 0\n::rank 0 a\n::rank 1 b\n\n# OSU MPI Bandwidth Test v7.5\n# Size      Bandwidth (MB/s)\n" +
		"[17] UCX WARN 1 2.00\n1048576   11.88\n2097152   11.90\n::packets 99999\n"
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"# OSU MPI Bandwidth Test v7.5", "# iperf", "was not osu_bw"},
		{"2097152   11.90", "", "ends after 1 of 2 rows"},
		{"::rank 1 b", "::rank 1 a", `ran on "a" and "a"`},
		{"::packets 99999", "::packets 12", "counters did not move"},
	} {
		out := output{load: load{first: miB, last: 2 * miB, window: 4, iterations: 2}, row: func(int, float64) {}}
		for line := range strings.Lines(strings.Replace(good, c.old, c.new, 1)) {
			out.read(line)
		}
		if err := out.verify("a", "b", true); c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
	}
}
