//go:build bench

package bench

import (
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/lab"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/probe"
	"github.com/hpcsetup/hpcsetup/ui/live"
)

// BenchmarkThousandTargets gives the lab's real sshds a thousand names, probes them all, and has each log 500 kB to the live view.
// The engine would refuse machines that share a hostname, so this drives the layers under it.
func BenchmarkThousandTargets(b *testing.B) {
	const targets = 1000
	l := NewLab(b, *nodes, "--link-rate", "0")
	Run(b, "apply", l.WriteProfile(b, "sshd", "stack: {mpi: none}"), "--yes", "--no-validate").Exits(0)
	config := ""
	for i, node := range lab.Compute(l.Nodes) {
		config += fmt.Sprintf("Host target%d-*\n  HostName %s\n  ProxyJump bastion\n", i, l.Address(b, node))
	}
	pool := remote.NewPool(remote.Options{Config: Write(b, l.Path("many_config"), config+Read(b, l.Path("ssh_config")))})
	defer pool.Close()
	peak := regexp.MustCompile(`VmHWM:\s*(.*)`)
	var board live.Board
	emit := event.Shed(board.Take)
	var dropped atomic.Int32
	conns := make([]*remote.Conn, targets)
	everyone := func(name string, work func(i int, host string) error) {
		var all sync.WaitGroup
		began := time.Now()
		for i := range targets {
			all.Go(func() {
				if !assert.NoError(b, work(i, fmt.Sprintf("target%d-%d", i%l.Nodes, i))) {
					dropped.Add(1)
				}
			})
		}
		all.Wait()
		fmt.Printf("RESULT %s, %d targets: %.0f s, %d dropped, at most %s so far\n", name, targets, time.Since(began).Seconds(), dropped.Load(), peak.FindStringSubmatch(Read(b, "/proc/self/status"))[1])
	}
	everyone("logging in and probing", func(i int, host string) (err error) {
		if conns[i], err = pool.Dial(b.Context(), host); err == nil {
			_, err = probe.Run(b.Context(), conns[i], "/opt")
		}
		return err
	})
	everyone("logging", func(i int, host string) error {
		if conns[i] == nil {
			return nil
		}
		defer conns[i].Close()
		return conns[i].Run(b.Context(), remote.Command{Script: "seq -f %099.0f 5000", Line: func(line string) { emit(event.Log{Node: host, Line: line}) }})
	})
}
