package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

func demoLeftovers(t *testing.T) string {
	t.Helper()
	return AsRoot(t, "podman", "ps", "--all", "--filter", "name=hpcsetup-demo-", "--format", "{{.Names}}").Text() +
		AsRoot(t, "podman", "network", "ls", "--filter", "name=hpcsetup-demo-", "--format", "{{.Name}}").Text()
}

func TestDemoEndsWithAVerdictAtTheLinksRate(t *testing.T) {
	before := demoLeftovers(t)
	out := Run(t, "demo", "--yes", "--nodes", "2").Text()
	verdict := regexp.MustCompile(`2 of 2 nodes accepted +median ([\d.]+) MB/s \(\d+% of 100 Mbit/s\) +MVAPICH 4.1 over TCP`).FindStringSubmatch(out)
	require.NotNil(t, verdict, out)
	median, err := strconv.ParseFloat(verdict[1], 64)
	require.NoError(t, err)
	assert.InDelta(t, 11.5, median, 1)
	assert.Len(t, regexp.MustCompile(`(?m)^ +\d+ (B|KiB|MiB) +[\d.]+ MB/s$`).FindAllString(out, -1), 23, "the sweep has every size")
	assert.Equal(t, before, demoLeftovers(t))
}

func TestDemoCleansUpAfterCtrlC(t *testing.T) {
	before := demoLeftovers(t)
	demo := exec.CommandContext(t.Context(), Program, "demo", "--yes")
	require.NoError(t, demo.Start())
	Until(t, func() bool { return strings.Count(demoLeftovers(t), "-head") > strings.Count(before, "-head") }, func() string { return "the lab starts" })
	require.NoError(t, demo.Process.Signal(os.Interrupt))
	require.Error(t, demo.Wait())
	assert.Equal(t, 130, demo.ProcessState.ExitCode())
	assert.Equal(t, before, demoLeftovers(t))
}
