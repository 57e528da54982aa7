package event

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// mostWaiting is how many senders may queue for a sink. Behind each, its connection buffers up to 4 MB.
const mostWaiting = 16

// Shed keeps nodes that log faster than a sink reads from filling the workstation's memory.
// While too many wait it leaves out their lines, and nothing else, and later says how many.
func Shed(sink Sink) Sink {
	var waiting atomic.Int32
	var lost sync.Map
	return func(e Event) {
		if log, ok := e.(Log); ok && waiting.Load() >= mostWaiting {
			count, known := lost.Load(log.Node)
			if !known {
				count, _ = lost.LoadOrStore(log.Node, new(atomic.Int64))
			}
			count.(*atomic.Int64).Add(1)
			return
		}
		waiting.Add(1)
		defer waiting.Add(-1)
		if count, some := lost.LoadAndDelete(nodeOf(e)); some {
			sink(Log{nodeOf(e), fmt.Sprintf("(%d lines are only in the node's own log)", count.(*atomic.Int64).Load())})
		}
		sink(e)
	}
}

func nodeOf(e Event) string {
	switch e := e.(type) {
	case Log:
		return e.Node
	case Installed:
		return e.Node
	}
	return ""
}
