package event

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// Line is an event as one line of JSON, with its type first.
func Line(e Event) []byte {
	fields, err := json.Marshal(e)
	if err != nil {
		panic(err) // events are plain data
	}
	return append(append(start(e), fields[1:]...), '\n')
}

// Is reports whether a line is of an event's type.
func Is(line []byte, like Event) bool { return bytes.HasPrefix(line, start(like)) }

func start(e Event) []byte { return fmt.Appendf(nil, `{"type":%q,`, e.Type()) }
