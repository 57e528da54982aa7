package report

import (
	"encoding/csv"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
)

const hostile = `=1+1|<script>alert("x")</script> [a](b) *c*`

func sample() *record.Run {
	return &record.Run{
		Version: record.Version, ID: "1", Name: hostile, Stack: []string{hostile},
		Machines: []record.Machine{{Name: "a", Hostname: "a.site", Subject: true}, {Name: "b", Model: hostile, Subject: true}, {Name: "c", Subject: true}, {Name: "head"}},
		Launches: []event.Launch{{Nodes: []string{"a", "b"}, Error: hostile, Output: []string{hostile}}},
		Summary: event.Summary{
			Order: []string{"head", "a", "b", "c"},
			Nodes: map[string]event.Result{
				"head": {Status: event.OK}, "a": {Status: event.OK, SendMBps: 96, RecvMBps: 95},
				"b": {Status: event.Slow, Reason: hostile, SendMBps: 50, RecvMBps: 95}, "c": {Status: event.Skipped, Reason: "busy"},
			},
			Verdict: &event.Verdict{Accepted: 1, Of: 3, MedianMBps: 96, Notes: []string{hostile}, Curve: []event.Row{{Size: 1, MBps: 1}}},
		},
	}
}

func written(t *testing.T, format string, run *record.Run) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Formats[format](&out, run))
	return out.String()
}

func TestWhatNodesSayStaysText(t *testing.T) {
	assert.NotContains(t, written(t, "html", sample()), "<script")
	assert.Contains(t, written(t, "md", sample()), `| b | slow | 50.0 | 95.0 | - | =1+1\|\<script\>alert("x")\</script\> \[a\](b) \*c\* |`)
	rows, err := csv.NewReader(strings.NewReader(written(t, "csv", sample()))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{"b", "slow", "50.00", "95.00", "", "'" + hostile, "'" + hostile, "", ""}, rows[2])
}

func TestANodeThatWasNotTestedDoesNotPass(t *testing.T) {
	var suite struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
	}
	require.NoError(t, xml.Unmarshal([]byte(written(t, "junit", sample())), &suite))
	assert.Equal(t, []int{3, 2}, []int{suite.Tests, suite.Failures})
	assert.Equal(t, "a.site\n", written(t, "hostfile", sample()))
}

func TestARecordThatWasHandedOnGivesTheSameReport(t *testing.T) {
	file, text := filepath.Join(t.TempDir(), "run.json"), written(t, "json", sample())
	require.NoError(t, os.WriteFile(file, []byte(text), 0o600))
	run, err := record.Load(file)
	require.NoError(t, err)
	assert.Equal(t, written(t, "html", sample()), written(t, "html", run))

	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(text, `"version":1`, `"version":2`, 1)), 0o600))
	_, err = record.Load(file)
	assert.ErrorContains(t, err, "format version 2 is newer")
}
