//go:build bench

package bench

import (
	"fmt"
	"testing"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/ui/live"
)

// BenchmarkStart times whole processes, as an operator waits for them.
func BenchmarkStart(b *testing.B) {
	c := clock{}
	for range 21 {
		c.time("catalog", func() { Run(b, "catalog").Exits(0) })
		c.time("export", func() { Run(b, "export", "preset:rocky-ofed-osu", "--format", "dockerfile").Exits(0) })
		var term *Terminal
		c.time("first screen", func() { term = Open(b).Expect("Start from") })
		c.time("a key", func() { term.Type(Down).Expect("› Preset") })
		term.Type(CtrlC).Exits(130)
	}
	c.report("catalog", "export", "first screen", "a key")
}

// BenchmarkLiveView draws a thousand nodes that are all logging and receiving.
func BenchmarkLiveView(*testing.B) {
	board, names, c := &live.Board{}, make([]string, 1000), clock{}
	for i := range names {
		names[i] = fmt.Sprintf("node%04d", i)
	}
	board.Reset(names)
	board.Take(event.Plan{Changes: []event.Change{{Nodes: names}}, Artifacts: []event.Artifact{{Nodes: names, Title: "packages", Bytes: 1000}}})
	for frame := range 301 {
		for _, name := range names {
			board.Take(event.Log{Node: name, Line: "Unpacking a package"})
			board.Take(event.Transfer{Node: name, Artifact: "packages", From: "head", Bytes: int64(frame), Total: 1000})
		}
		c.time("a frame of 160x50", func() { board.Nodes(frame, 160, 50) })
	}
	c.report("a frame of 160x50")
}
