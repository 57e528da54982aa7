package validate

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/lists"
)

// model gives a pair's MB/s on a fabric of 100, while so many pairs run at once. Zero is a launch that fails.
type model func(p pair, atOnce int) float64

// judged runs a heat's schedule and retests on a model, and returns what is said of the nodes that are not ok.
func judged(t *testing.T, h heat, all bool, fabric model) (blamed map[int]string, j *judge) {
	t.Helper()
	h.ceiling, h.alike = 100, true
	m := (&run{rdma: true, limits: profiles.Thresholds{}.OrDefaults()}).bandwidth(t.Context(), h)
	j = &judge{subjects: h.subjects, nodes: len(h.ends), bar: m.bar, time: func(round []pair, _ bool) (timings []timing) {
		busy := map[int]bool{}
		for _, p := range round {
			require.False(t, busy[p.sender] || busy[p.receiver] || p.sender == p.receiver, "pairs of a round must be disjoint")
			busy[p.sender], busy[p.receiver] = true, true
			timed := timing{pair: p, score: fabric(p, len(round))}
			if timed.score == 0 {
				timed.err = errors.New("no route")
			}
			timings = append(timings, timed)
		}
		return timings
	}}
	j.investigate(h.pairs(all))
	names := make([]string, len(h.ends))
	for i := range names {
		names[i] = fmt.Sprint("n", i)
	}
	blamed = map[int]string{}
	for _, d := range j.doubts() {
		_, reason := j.charge(d, m, names)
		blamed[d.sender] += reason
		blamed[d.receiver] += reason
	}
	delete(blamed, anyone)
	return blamed, j
}

func cluster(nodes int) heat { return heat{ends: make([]end, nodes), subjects: nodes} }

func slowIf(slow bool, mbps float64) float64 {
	if slow {
		return mbps
	}
	return 96
}

func TestHealthyClustersPassInAFixedNumberOfRounds(t *testing.T) {
	for _, nodes := range []int{2, 3, 4, 5, 16, 1000, 1001} {
		blamed, j := judged(t, cluster(nodes), false, func(pair, int) float64 { return 96 })
		assert.Empty(t, blamed)
		assert.LessOrEqual(t, j.rounds, 4+nodes%2)
	}
}

func TestOneBadNodeIsNamedWhereverItStands(t *testing.T) {
	for nodes := 3; nodes < 12; nodes++ {
		for bad := range nodes {
			for reason, fabric := range map[string]model{
				"slow when sending, with every partner":   func(p pair, _ int) float64 { return slowIf(p.sender == bad, 85) },
				"slow when receiving, with every partner": func(p pair, _ int) float64 { return slowIf(p.receiver == bad, 50) },
				"with every partner: no route":            func(p pair, _ int) float64 { return slowIf(p.sender == bad || p.receiver == bad, 0) },
			} {
				blamed, _ := judged(t, cluster(nodes), false, fabric)
				require.Len(t, blamed, 1, "%s: node %d of %d: %v", reason, bad, nodes, blamed)
				assert.Contains(t, blamed[bad], reason)
			}
		}
	}
}

func TestUpToHalfOfEightNodesAreNamed(t *testing.T) {
	for set := range 256 {
		bad := slices.DeleteFunc([]int{0, 1, 2, 3, 4, 5, 6, 7}, func(node int) bool { return set>>node&1 == 0 })
		if len(bad) > 0 && len(bad) <= 4 {
			blamed, _ := judged(t, cluster(8), false, func(p pair, _ int) float64 {
				return slowIf(slices.Contains(bad, p.sender) || slices.Contains(bad, p.receiver), 67)
			})
			assert.Equal(t, bad, slices.Sorted(maps.Keys(blamed)))
		}
	}
}

func TestAThousandNoisyNodes(t *testing.T) {
	const nodes = 1000
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 5))
		sends, receives := slices.Repeat([]float64{96}, nodes), slices.Repeat([]float64{96}, nodes)
		bad := random.Perm(nodes)[:nodes/100]
		for i, node := range bad {
			for _, direction := range [][][]float64{{sends}, {receives}, {sends, receives}}[i%3] {
				direction[node] = 96 * (0.4 + 0.45*random.Float64())
			}
		}
		// Every timing scatters by 1.5%, and one in two hundred is disturbed.
		blamed, j := judged(t, cluster(nodes), false, func(p pair, _ int) float64 {
			mbps := min(sends[p.sender], receives[p.receiver]) * (1 + 0.015*random.NormFloat64())
			if random.IntN(200) == 0 {
				mbps *= 0.5 + 0.4*random.Float64()
			}
			return mbps
		})
		assert.ElementsMatch(t, bad, slices.Collect(maps.Keys(blamed)), "seed %d", seed)
		assert.LessOrEqual(t, j.rounds, 10, "seed %d", seed)
	}
}

func TestAClusterThatIsSlowAllOverFails(t *testing.T) {
	for _, nodes := range []int{2, 6, 1000} {
		blamed, j := judged(t, cluster(nodes), false, func(pair, int) float64 { return 70 })
		assert.Len(t, blamed, nodes)
		assert.LessOrEqual(t, j.rounds, 10)
	}
}

func TestCongestionBlamesNobodyAndHidesNoBadNode(t *testing.T) {
	const nodes, bad = 256, 17
	for name, crowded := range map[string]func(pair) bool{
		"uplinks": func(p pair) bool { return p.sender/16 != p.receiver/16 },
		"all":     func(pair) bool { return true },
	} {
		blamed, j := judged(t, cluster(nodes), false, func(p pair, atOnce int) float64 {
			return min(slowIf(p.sender == bad, 70), slowIf(crowded(p) && atOnce > 32, 50))
		})
		assert.Equal(t, []int{bad}, slices.Collect(maps.Keys(blamed)), name)
		assert.NotEmpty(t, j.recovered())
		assert.Less(t, j.rounds, 50, name)
	}
}

func TestAllPairsFindsAnyBadPath(t *testing.T) {
	for _, nodes := range []int{5, 8} {
		assert.Len(t, pack(allPairs(nodes)), 2*(nodes-1+nodes%2))
		for path := range nodes * nodes {
			if bad := (pair{path / nodes, path % nodes}); bad.sender != bad.receiver {
				blamed, _ := judged(t, cluster(nodes), true, func(p pair, _ int) float64 { return slowIf(p == bad, 60) })
				require.Len(t, blamed, 2)
				assert.Contains(t, blamed[bad.sender], fmt.Sprintf("slow on the path from n%d to n%d", bad.sender, bad.receiver))
			}
		}
	}
}

func TestKnownGoodPartnersSetTheStandard(t *testing.T) {
	for _, helpers := range []int{2, 4} {
		h := heat{ends: make([]end, 6+helpers), subjects: 6}
		blamed, _ := judged(t, h, false, func(p pair, _ int) float64 { return slowIf(p.sender < 5, 85) })
		assert.Equal(t, []int{0, 1, 2, 3, 4}, slices.Sorted(maps.Keys(blamed)), "most of the new nodes are slow alike")
	}
}

func TestLatencyIsHeldToAMultipleOfTheMedian(t *testing.T) {
	for micros, doubts := range map[float64][]doubt{2.0: nil, 2.2: {sending(4)}} {
		m := (&run{rdma: true, limits: profiles.Thresholds{}.OrDefaults()}).latency(t.Context())
		j := &judge{subjects: 7, nodes: 7, symmetric: true, bar: m.bar, time: func(round []pair, _ bool) []timing {
			return lists.Collect(round, func(p pair) timing {
				return timing{pair: p, score: 1 / either(p.sender == 4 || p.receiver == 4, micros, 1)}
			})
		}}
		j.investigate(once(7))
		assert.Equal(t, doubts, j.doubts())
	}
}
