//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/record"
)

// BenchmarkCommands times what needs no lab, on few nodes and on very many.
func BenchmarkCommands(b *testing.B) {
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	require.NoError(b, listener.Close())
	c := clock{}
	for _, count := range []int{7, 3000} {
		file := madeUpRun(b, count)
		dir, config := b.TempDir(), ""
		for i := range count {
			config += fmt.Sprintf("Host n%d\n  ProxyJump %s\n", i+1, listener.Addr())
		}
		jumpIsDown := func(name, ssh string) func() {
			profile := Write(b, filepath.Join(dir, name), fmt.Sprintf("version: 1\nssh: %s\nnodes:\n  compute: n[1-%d]\nstack: {}\n", ssh, count))
			return func() { Run(b, "check", profile).Exits(1) }
		}
		for name, work := range map[string]func(){
			"report as text":   func() { Run(b, "report", file).Exits(0) },
			"report as HTML":   func() { Run(b, "report", file, "--format", "html").Exits(0) },
			"ssh.jump is down": jumpIsDown("a.yaml", fmt.Sprintf("{config: %s, jump: %q}", os.DevNull, listener.Addr())),
			"the ProxyJump of each node's own Host is down": jumpIsDown("b.yaml", "{config: "+Write(b, filepath.Join(dir, "config"), config)+"}"),
		} {
			name = fmt.Sprintf("%s, %d nodes", name, count)
			for range 3 {
				c.time(name, work)
			}
			c.report(name)
		}
	}
}

func madeUpRun(b *testing.B, count int) string {
	run := record.Run{Version: record.Version, Summary: event.Summary{Nodes: map[string]event.Result{}, Verdict: &event.Verdict{Of: count}}}
	name := func(i int) string { return fmt.Sprint("n", i%count) }
	for i := range count {
		run.Machines = append(run.Machines, record.Machine{Name: name(i), Hostname: name(i), Subject: true})
		run.Summary.Nodes[name(i)] = event.Result{Status: event.OK, SendMBps: 11.8, RecvMBps: 11.8}
		for _, partner := range []string{name(i + 1), name(i + count/2)} {
			run.Pairs = append(run.Pairs, event.Pair{Sender: name(i), Receiver: partner, MBps: 11.8})
			run.Launches = append(run.Launches, event.Launch{Nodes: []string{name(i), partner}, Command: "osu_bw", Output: []string{"1048576 11.8"}})
		}
	}
	text, err := json.Marshal(run)
	require.NoError(b, err)
	return Write(b, filepath.Join(b.TempDir(), "run.json"), string(text))
}
