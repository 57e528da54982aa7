package engine

import (
	"fmt"

	"github.com/hpcsetup/hpcsetup/steps"
)

// progress lets others wait for a node's steps.
type progress struct {
	// pending holds a channel for each step of the plan, which is closed when the step is done.
	pending map[string]chan struct{}
	ended   chan struct{}
}

func newProgress(todo []steps.Step) *progress {
	p := &progress{pending: map[string]chan struct{}{}, ended: make(chan struct{})}
	for _, step := range todo {
		p.pending[step.Name] = make(chan struct{})
	}
	return p
}

// finish reports whether the step was one that was still to do. Only the node's own goroutine calls it.
func (p *progress) finish(step string) bool {
	if p.pending[step] == nil || isClosed(p.pending[step]) {
		return false
	}
	close(p.pending[step])
	return true
}

func (p *progress) await(steps []string) error {
	for _, step := range steps {
		if done := p.pending[step]; done != nil {
			select {
			case <-done:
			case <-p.ended:
			}
			if !isClosed(done) {
				return fmt.Errorf("it stopped before its step %q", step)
			}
		}
	}
	return nil
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
