package validate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps/session"
)

const (
	before = "::sent 0\n::rank 0 a 8192\nWarning: Permanently added 'b' (ED25519) to the list of known hosts.\n::rank 1 b unlimited\n"
	rows   = "1048576             11888.25\n[1700000000.1] [a:17 :0] ucp_context.c:1849 UCX  WARN  2097152 1.00\n2097152             11900.50\n"
	after  = "::sent 99999999\n"
	size   = "# Size      Bandwidth (MB/s)\n"
)

func read(l load, text string) (*output, error) {
	out := &output{load: l}
	for line := range strings.Lines(text) {
		out.read(line)
	}
	return out, out.verify([]string{"a", "b"})
}

var twoSizes = load{program: "osu_bw", title: "Bandwidth", first: miB, last: 2 * miB, window: 4, iterations: 2}

func TestEveryVersionIsReadAndNoneIfCutShort(t *testing.T) {
	latest := "\n# OSU MPI Bandwidth Test v7.5\n# Datatype: MPI_CHAR.\n" + size + rows
	labelled := func(label string) string {
		return label + strings.ReplaceAll(strings.TrimSpace(latest), "\n", "\n"+label) + "\n"
	}
	for name, table := range map[string]string{
		"5.0":           "# OSU MPI Bandwidth Test v5.0\n" + size + rows,
		"5.8 on GPUs":   "# OSU MPI-CUDA Bandwidth Test v5.8\n# Send Buffer on DEVICE (D) and Receive Buffer on DEVICE (D)\n" + size + rows,
		"6.2 validated": "# OSU MPI Bandwidth Test v6.2\n# Size      Bandwidth (MB/s)    Validation\n" + strings.NewReplacer(".25", ".25     Pass", ".50", ".50     Pass").Replace(rows),
		"7.1":           "# OSU MPI Bandwidth Test v7.1\n" + size + "# Datatype: MPI_CHAR.\n" + rows,
		"7.5":           latest,
		"a terminal's":  strings.ReplaceAll(latest, "\n", "\r\n"),
		"srun --label":  labelled("0: "),
		"Open MPI's":    labelled("[1,0]<stdout>:"),
		"Open MPI 5's":  labelled("[1,0]<stdout>: "),
		"Hydra's":       labelled("[0] "),
	} {
		out, err := read(twoSizes, before+table+after)
		require.NoError(t, err, name)
		assert.Equal(t, 11900.5, out.figure, name)
		for cut := range strings.LastIndex(table, ".50") + 3 {
			_, err := read(twoSizes, before+table[:cut]+"\n"+after)
			assert.Error(t, err, "%s, cut at %d", name, cut)
		}
	}
}

func TestOnlyARealRunOnTheRightHostsCounts(t *testing.T) {
	const good = before + "# OSU MPI Bandwidth Test v7.5\n" + size + rows + after
	for _, c := range []struct{ old, new, want string }{
		{"# OSU MPI Bandwidth Test v7.5", "# iperf", "was not osu_bw"},
		{"MPI Bandwidth", "MPI Bi-Directional Bandwidth", "was not osu_bw"},
		{"::rank 1 b", "::rank 1 a", `rank 1 ran on "a"`},
		{"::rank 1 b", "::rank 0 b", `rank 0 ran on "b"`},
		{after, "::sent 12\n", "counters did not move"},
		{"11888.25", "11888.25   Fail", "corrupted"},
	} {
		_, err := read(twoSizes, strings.Replace(good, c.old, c.new, 1))
		assert.ErrorContains(t, err, c.want)
	}
	onGPU := twoSizes
	onGPU.onGPU = true
	_, err := read(onGPU, good)
	assert.Error(t, err, "host memory is not reported as a GPU's")
}

func TestNCCLsTotalsAreRead(t *testing.T) {
	const totals = "# nThread 1 nGpus 8\n   268435456      67108864     float     sum      -1   1520.1  176.59  331.11      0\n# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 331.5 \n#\n"
	l := new(run).allReduce(8)
	out, err := read(l, before+totals)
	require.NoError(t, err)
	assert.Equal(t, 331500.0, out.figure)
	_, err = read(l, before+strings.Replace(totals, "0 OK", "3 FAILED", 1))
	assert.ErrorIs(t, err, errCorrupt)
	_, err = read(l, before+strings.Replace(totals, "# Avg", "", 1))
	assert.Error(t, err)
}

func TestEvidenceIsWhatNoPeerShares(t *testing.T) {
	node := func(width, firmware, errors string) session.Marks {
		return session.Read("::trait PCIe width\t" + width + "\n::trait firmware\t" + firmware + "\n::count symbol_error\t" + errors + "\n::count link_downed\t1\n")
	}
	assert.Equal(t, []string{"its PCIe width is x8, its peers' x16", "its symbol_error counter is at 4100, its peers' at 0"},
		differences(node("x8", "20.1", "4100"), []session.Marks{node("x16", "20.1", "0"), node("x16", "20.2", "0"), node("x16", "20.2", "7")}))
}

func FuzzNoFigureWithoutOSUsTitle(f *testing.F) {
	f.Add(before + "# OSU MPI Bandwidth Test v7.5\n" + size + rows + after)
	f.Fuzz(func(t *testing.T, text string) {
		if out, err := read(twoSizes, text); err == nil {
			assert.Contains(t, shell.Text(text), "OSU")
			assert.Positive(t, out.figure)
		}
	})
}
