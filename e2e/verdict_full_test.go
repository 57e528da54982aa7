//go:build full

package e2e

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/profiles/hostlist"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// installed is a lab with MVAPICH and some more packages. Its links are limited to 100 Mbit/s only afterwards, which is quicker.
func installed(t *testing.T, nodes int, packages string) (l *Lab, profile string) {
	t.Helper()
	l = NewLab(t, nodes, "--link-rate", "0")
	profile = l.WriteProfile(t, "profile", "stack: {ofed: inbox, mpi: mvapich@4.1, packages: ["+packages+"]}\nfabric:\n  rate: 100mbit")
	// What the packages bring, such as slurmd, can call for more steps.
	for range 2 {
		Run(t, "apply", profile, "--yes", "--no-validate").Exits(0)
	}
	everywhere(t, l, Shape+"100mbit")
	return l, profile
}

// reasons holds those of the nodes that are not ok.
func reasons(summary event.Summary) map[string]string {
	all := map[string]string{}
	for name, result := range summary.Nodes {
		if result.Status != event.OK {
			all[name] = string(result.Status) + ": " + result.Reason
		}
	}
	return all
}

func TestVerdicts(t *testing.T) {
	l, profile := installed(t, 4, "nftables")
	for _, chapter := range []struct {
		name string
		run  func(*testing.T, *Lab, string)
	}{
		{"a cluster that something else installed", validatesForeign},
		{"a slow node is named, and reported", namesSlowNode},
		{"each broken rung is named", brokenRungs},
		{"apply opens a firewall", opensFirewall},
	} {
		t.Run(chapter.name, func(t *testing.T) { chapter.run(t, l, profile) })
	}
}

// The login has no sudo, and the profile has no lock.
func validatesForeign(t *testing.T, l *Lab, _ string) {
	everywhere(t, l, `useradd -m -s /bin/bash -p '*' maria; cp -r `+sshDir+` /home/maria; cat /run/lab/authorized_keys >>/home/maria/.ssh/authorized_keys
chown -R maria: /home/maria; touch /run/stamp`)
	write := func(mpi string) string {
		return Write(t, l.Path("foreign.yaml"), "version: 1\nssh: {config: ./ssh_config, user: maria}\nnodes: {head: head, compute: 'node[01-02]'}\nfabric: {rate: 100mbit}\nstack:\n  mpi: "+mpi)
	}
	assert.Contains(t, Run(t, "validate", write("{use: existing, module: nothing}")).Exits(2).Stderr, "stack.mpi: on head, the module nothing does not load")
	assert.Contains(t, Run(t, "validate", write("{use: existing, path: /opt/nothing}")).Exits(2).Stderr, "there is no mpiexec at /opt/nothing")
	for _, mpi := range []string{"existing", "{use: existing, path: " + mvapich + "}"} {
		assert.Empty(t, diagnoses(t, l, write(mpi)))
	}
	summary := Run(t, "validate", write("{use: existing, module: mvapich}"), "--json").Exits(0).Summary()
	assert.InDelta(t, 11.5, summary.Nodes["node02"].SendMBps, 1)
	assert.Equal(t, "the site's MVAPICH 4.1", summary.Verdict.MPI)
	assert.Empty(t, l.Console(t, "node01", "find /etc /opt /usr /home /var/lib/hpcsetup /var/cache /tmp -type f -newer /run/stamp").Text())
	assert.NoFileExists(t, l.Path("foreign.lock"))
}

func namesSlowNode(t *testing.T, l *Lab, profile string) {
	healthy := Run(t, "validate", profile, "--json").Exits(0).Summary()
	atLinkRate(t, l, healthy)
	assert.Positive(t, healthy.Nodes["node01"].LatencyUs)

	l.SlowSending(t, "node02", "70mbit")
	out := Run(t, "validate", profile).Exits(1).Stdout
	assert.Contains(t, out, "3 of 4 nodes accepted")
	assert.Regexp(t, "\nnode02  slow when sending, with every partner: 8.*its queue discipline is tbf at 70Mbit, its peers' tbf at 100Mbit\n", out)
	since := regexp.MustCompile("Since the last accepted run, " + healthy.Verdict.Run + ", .* slower: (.*)\\.\n").FindStringSubmatch(out)
	require.NotNil(t, since, out)
	slower, err := hostlist.Expand(since[1]) // on a busy machine others lose 5% too
	require.NoError(t, err)
	assert.Contains(t, slower, "node02")
	assert.Regexp(t, "\n░ node02 8.\\d+ ! +[█▓] node01 ", out)
	assert.Contains(t, out, "Good:     node[01,03-04]\nBad:      node02\n")
	assert.Equal(t, "node01\nnode03\nnode04", Run(t, "report", "--format", "hostfile").Text())
	assert.Contains(t, out, Run(t, "report").Text())
	assert.Contains(t, Run(t, "report", healthy.Verdict.Run, "--format", "junit").Text(), `tests="4" failures="0"`)
	page := filepath.Join(t.TempDir(), "report.html")
	Run(t, "report", "--format", "html", "-o", page).Exits(0)
	assert.Contains(t, Read(t, page), "# OSU MPI Bandwidth Test v7.5")
}
