package plain

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

// JSON returns a sink that writes each event as one line of JSON, with its type first.
func JSON(w io.Writer) event.Sink {
	var mu sync.Mutex
	return func(e event.Event) {
		fields, err := json.Marshal(e)
		if err != nil {
			panic(err) // events are plain data
		}
		mu.Lock()
		defer mu.Unlock()
		fmt.Fprintf(w, "{\"type\":%q,%s\n", e.Type(), fields[1:])
	}
}
