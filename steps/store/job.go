package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Job is a detached script whose output becomes a node's log, and whose failure becomes one sentence.
type Job struct {
	Name, Script string
	// Mark, if set, takes the lines that are meant for the engine, and reports whether this is one.
	Mark func(line string) bool
}

// Run runs the job and follows it to its end.
func (j Job) Run(ctx context.Context, host Host, emit event.Sink) error {
	var reason, last string
	err := host.Conn.RunJob(ctx, j.Name, j.Script, func(line string) {
		if j.Mark != nil && j.Mark(line) || strings.TrimSpace(line) == "" {
			return
		}
		line, failed := strings.CutPrefix(line, steps.MarkFail)
		line, explains := strings.CutPrefix(line, steps.MarkCause)
		if last = line; explains || failed && reason == "" {
			reason = line
		}
		emit(event.Log{Node: host.Name, Line: line})
	})
	if exit, ok := errors.AsType[*remote.ExitError](err); ok {
		return fmt.Errorf("%s (log: %s)", cmp.Or(reason, exit.Stderr, last, exit.Error()), remote.JobLog(j.Name))
	}
	return err
}
