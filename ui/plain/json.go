package plain

import (
	"io"
	"sync"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// JSON returns a sink that writes each event as one line of JSON, with its type first.
func JSON(w io.Writer) event.Sink {
	var mu sync.Mutex
	return func(e event.Event) {
		line := event.Line(e)
		mu.Lock()
		defer mu.Unlock()
		_, _ = w.Write(line)
	}
}
