// Package history keeps the events of each run that set out to change or to time nodes, as JSON Lines.
package history

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adrg/xdg"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Version is the newest format of a run's events that this program reads, and the one it writes.
const Version = 1

const (
	mostRuns = 200
	// mostLog is how many bytes of the nodes' logs a run keeps.
	mostLog = 20 << 20
	ending  = ".jsonl"
)

// Head is a run's first line.
type Head struct {
	Version int       `json:"version"`
	Command string    `json:"command"`
	Profile string    `json:"profile"`
	Started time.Time `json:"started"`
}

// Type implements event.Event.
func (Head) Type() string { return "run" }

func path(id string) string { return filepath.Join(xdg.StateHome, "hpcsetup", "history", id+ending) }

// Journal is a run that is being kept. Events before Begin wait in memory, so that a plan which is declined leaves nothing.
type Journal struct {
	mu      sync.Mutex
	waiting []event.Event
	file    *os.File
	logged  int
}

// Begin starts the file, once.
func (j *Journal) Begin(head Head) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path("")), 0o700); err != nil {
		return err
	}
	if ids := IDs(); len(ids) >= mostRuns {
		for _, id := range ids[mostRuns-1:] {
			os.Remove(path(id))
		}
	}
	stamp := head.Started.UTC().Format("20060102-150405")
	for id, n := stamp, 2; j.file == nil; id, n = fmt.Sprintf("%s.%d", stamp, n), n+1 {
		if j.file, err = os.OpenFile(path(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	head.Version = Version
	for _, e := range append([]event.Event{head}, j.waiting...) {
		_, _ = j.file.Write(event.Line(e)) // a full disk here must not stop an install
	}
	j.waiting = nil
	return nil
}

// Take is the journal's event.Sink. It leaves out what only moves a progress bar, and leaves the summary to End.
func (j *Journal) Take(e event.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch e := e.(type) {
	case event.Percent, event.Transfer, event.Summary:
		return
	case event.Log:
		if j.logged += len(e.Line) + 50; j.logged > mostLog {
			return
		}
	}
	if j.file == nil {
		j.waiting = append(j.waiting, e)
		return
	}
	_, _ = j.file.Write(event.Line(e))
}

// End adds the summary to a run that has begun.
func (j *Journal) End(summary event.Summary) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		_, _ = j.file.Write(event.Line(summary))
		j.file.Close()
	}
}

// IDs returns those of the kept runs, the latest first.
func IDs() (ids []string) {
	entries, _ := os.ReadDir(filepath.Dir(path(""))) // no folder, no runs
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ending); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids
}

// Run is one that has been kept. It has no Summary if it was killed, or has not ended.
type Run struct {
	Head
	Summary *event.Summary
	Logs    []event.Log
}

// Load reads a run, with its steps among its logs if those are wanted.
func Load(id string, logs bool) (run Run, err error) {
	if !slices.Contains(IDs(), id) {
		return run, &profiles.Error{Message: fmt.Sprintf("no run is called %q; `hpcsetup history` lists them", id)}
	}
	file, err := os.Open(path(id))
	if err != nil {
		return run, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, 1<<30); lines.Scan(); {
		// A line that a crash cut short is passed over.
		switch line := lines.Bytes(); {
		case event.Is(line, run.Head):
			if json.Unmarshal(line, &run.Head) == nil && run.Version > Version {
				return run, profiles.TooNew(path(id), run.Version, Version)
			}
		case event.Is(line, event.Summary{}):
			_ = json.Unmarshal(line, &run.Summary)
		case logs && event.Is(line, event.Log{}):
			if log := (event.Log{}); json.Unmarshal(line, &log) == nil {
				run.Logs = append(run.Logs, log)
			}
		case logs && event.Is(line, event.Step{}):
			if step := (event.Step{}); json.Unmarshal(line, &step) == nil && step.Done {
				run.Logs = append(run.Logs, event.Log{Node: step.Node, Line: "done: " + step.Step})
			}
		}
	}
	return run, lines.Err()
}
