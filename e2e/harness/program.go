// Package harness runs the real hpcsetup, as a user would, for the end-to-end tests and the benchmarks.
package harness

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Program is the path of the hpcsetup under test.
var Program string

// Main builds hpcsetup, keeps it away from the operator's own profiles and agent, and runs the tests.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "hpcsetup-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	Program = filepath.Join(dir, "hpcsetup")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-o", Program, "github.com/hpcsetup/hpcsetup").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", out, err)
		return 1
	}
	for name, value := range map[string]string{"XDG_CONFIG_HOME": dir + "/config", "XDG_STATE_HOME": dir + "/state", "SSH_AUTH_SOCK": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	return m.Run()
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string
	// Megabytes is the most memory that it had at once.
	Megabytes int64
	t         testing.TB
}

func ended(t testing.TB, cmd *exec.Cmd, stdout, stderr string) Result {
	return Result{cmd.ProcessState.ExitCode(), stdout, stderr, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss * 1024 / 1e6, t}
}

// Run runs hpcsetup with no terminal.
func Run(t testing.TB, args ...string) Result {
	t.Helper()
	return Exec(t, Program, args...)
}

// Exec runs any program to its end, also from a test's clean-up.
func Exec(t testing.TB, program string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NotNil(t, cmd.ProcessState, "cannot run %s: %v", program, err)
	return ended(t, cmd, stdout.String(), stderr.String())
}

// RunUntil runs hpcsetup, and interrupts it once it has printed a line with that text.
func RunUntil(t testing.TB, text string, args ...string) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), Program, args...)
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if stdout.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), text) {
			_ = cmd.Process.Signal(os.Interrupt) // it may have ended by itself
		}
	}
	_ = cmd.Wait() // the exit code says
	return ended(t, cmd, stdout.String(), stderr.String())
}

// Background is hpcsetup left running.
type Background struct {
	*exec.Cmd
	t      testing.TB
	output *os.File
}

// Start runs hpcsetup beside the test.
func Start(t testing.TB, args ...string) *Background {
	t.Helper()
	output, err := os.CreateTemp(t.TempDir(), "output")
	require.NoError(t, err)
	t.Cleanup(func() { output.Close() })
	b := &Background{exec.CommandContext(t.Context(), Program, args...), t, output}
	b.Stdout, b.Stderr = output, output
	require.NoError(t, b.Start())
	return b
}

// Says waits until it has printed a text.
func (b *Background) Says(text string) *Background {
	b.t.Helper()
	Until(b.t, func() bool { return strings.Contains(Read(b.t, b.output.Name()), text) }, func() string { return Read(b.t, b.output.Name()) })
	return b
}

// End waits for it. Stdout has all that it printed.
func (b *Background) End() Result {
	_ = b.Wait() // the exit code says
	return ended(b.t, b.Cmd, Read(b.t, b.output.Name()), "")
}

// AsRoot runs a program as root, as the lab does.
func AsRoot(t testing.TB, program string, args ...string) Result {
	t.Helper()
	if os.Geteuid() != 0 {
		program, args = "sudo", append([]string{"-n", program}, args...)
	}
	return Exec(t, program, args...)
}

// Exits ends the test unless the command had that exit code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	require.Equal(r.t, code, r.Code, "exit code\n%s%s", r.Stdout[max(0, len(r.Stdout)-6000):], r.Stderr)
	return r
}

// Text is the output of a command that must have succeeded.
func (r Result) Text() string {
	r.t.Helper()
	return strings.TrimSpace(r.Exits(0).Stdout)
}

// Summary reads the last line of --json, all of whose lines must be JSON.
func (r Result) Summary() (summary event.Summary) {
	r.t.Helper()
	var last struct{ Type string }
	for line := range strings.Lines(r.Stdout) {
		require.NoError(r.t, json.Unmarshal([]byte(line), &last), line)
		if last.Type == summary.Type() {
			require.NoError(r.t, json.Unmarshal([]byte(line), &summary))
		}
	}
	require.Equal(r.t, summary.Type(), last.Type, r.Stderr)
	return summary
}

// Events returns the lines of --json that are of one type.
func (r Result) Events[T event.Event]() (all []T) {
	r.t.Helper()
	for line := range strings.Lines(r.Stdout) {
		var e T
		if event.Is([]byte(line), e) {
			require.NoError(r.t, json.Unmarshal([]byte(line), &e))
			all = append(all, e)
		}
	}
	return all
}

// Write makes a file, and returns its path.
func Write(t testing.TB, path, text string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}
