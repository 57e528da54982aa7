package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

// closedJump is the start of a profile whose jump host is a loopback port that nothing listens on.
func closedJump(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return fmt.Sprintf("version: 1\nssh: {config: %s, jump: %q}\nnodes:\n  compute: gpu[1-3]\n", os.DevNull, listener.Addr())
}

func TestBadInputGetsOneMessageAndChangesNothing(t *testing.T) {
	start := closedJump(t)
	for name, c := range map[string]struct {
		rest, flag string
		code       int
		message    string
	}{
		"unknown key":        {"stack:\n  cdua: 12.8\n", "--yes", 2, `p.yaml:6:3: unknown key "cdua"; did you mean "cuda"?`},
		"unknown version":    {"stack:\n  mpi: openmpi@5.0.99\n", "--yes", 2, `p.yaml:6:8: stack.mpi: "openmpi@5.0.99" is not in the catalog; did you mean openmpi@5.0.`},
		"a version as shell": {"stack: {cuda: $(reboot)}\n", "--yes", 2, `"$(reboot)" is not one word`},
		"unknown system":     {"stack: {os: plan9@4}\n", "--yes", 2, `"plan9@4" is not a supported system`},
		"unknown node":       {"stack: {}\n", "--nodes=gpu9 --yes", 2, `the profile has no "gpu9"; its nodes are gpu[1-3]`},
		"unknown flag":       {"stack: {}\n", "--forcibly", 2, "see `hpcsetup apply --help`"},
		"no consent":         {"stack: {}\n", "", 2, "then add --yes"},
		"unreachable jump":   {"stack: {}\n", "--yes", 1, "gpu[1-3]  unreachable: jump host 127.0.0.1: cannot connect to port"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			result := Run(t, append([]string{"apply", Write(t, filepath.Join(dir, "p.yaml"), start+c.rest)}, strings.Fields(c.flag)...)...).Exits(c.code)
			assert.Equal(t, 1, strings.Count(result.Stdout+result.Stderr, c.message), result.Stdout+result.Stderr)
			assert.NoFileExists(t, filepath.Join(dir, "p.lock"))
		})
	}
}

func TestWizardLeavesTheTerminalAsItWasAfterCtrlC(t *testing.T) {
	term := Open(t, Write(t, filepath.Join(t.TempDir(), "p.yaml"), closedJump(t)+"stack: {}\n"))
	term.Expect("> gpu[1-3]").Type(Enter, Enter, Enter, Enter, Enter).Expect("jump host 127.0.0.1", "try again")
	term.Type(Esc).Expect("> gpu[1-3]").Type(CtrlC).Exits(130)
}

func TestAProfileIsWrittenWithNoClusterInReachAndADraftIsKept(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_STATE_HOME", dir)
	Write(t, dir+"/hosts.ini", "[login]\nhead\n[gpu]\ngpu[1:3]\n")
	profile := Write(t, dir+"/p.yaml", "# Ours.\n"+closedJump(t)+"stack: {}\n")
	term := Open(t, profile).Expect("> gpu[1-3]").Type(CtrlU, dir+"/hosts.ini", Enter).Expect("several groups")
	term.Type("#gpu", Enter, Enter, Enter, Enter, Enter).Expect("without the cluster").Type("o")
	term.Expect("Which operating system?").Type("?").Expect("Help: OS").Type(Esc).Expect("Which operating system?").Type("/rocky linux 9", Enter)
	term.Expect("Which CUDA?", "› Let the nodes decide").Type(CtrlC).Expect("kept as a draft").Exits(130)
	assert.NotContains(t, Read(t, profile), "rocky")

	// Line by line, the terminal holds answers that are typed ahead.
	nodes, stack, sshd := strings.Repeat(Enter, 5), strings.Repeat(Enter, 4), "no"+strings.Repeat(Enter, 6)
	Open(t, "--accessible").Type("2", Enter, nodes, "y", Enter, stack, "0", Enter, sshd, "y", Enter, Enter).Expect("Saved. When the cluster is in reach").Exits(0)
	assert.Regexp(t, `^# Ours.\n(?s).*from: ./hosts.ini\s+group: gpu.*os: rocky@9.*root_login: .?no`, Read(t, profile))
	assert.NoFileExists(t, dir+"/hpcsetup/draft.yaml")
}
