package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Spread carries one artifact from its builder to the nodes that ask for it. Each new node reads from one that
// serves nobody yet, even while that one is still receiving, so a chain of any length takes about as long as one copy.
type Spread struct {
	store    Store
	artifact *steps.Artifact
	sum      Sum

	mu      sync.Mutex
	holders []*holder
}

// holder is a node that has the artifact, or is getting it. The first is the builder.
type holder struct {
	Host
	complete bool
	serving  int
	// lost is closed if it never will be complete.
	lost chan struct{}
}

// Spread starts from a builder that has made an artifact.
func (s Store) Spread(builder Host, artifact *steps.Artifact, sum Sum) *Spread {
	return &Spread{store: s, artifact: artifact, sum: sum, holders: []*holder{{Host: builder, complete: true}}}
}

// Deliver returns once a node holds a verified copy. It tries the chain, then a node that has the whole artifact,
// and last the operator's own connections, which work where nodes cannot log in to each other.
func (s *Spread) Deliver(ctx context.Context, host Host) error {
	self := &holder{Host: host, lost: make(chan struct{})}
	var err error
	for attempt := range 3 {
		source := s.join(self, attempt)
		if attempt < 2 {
			err = s.relay(ctx, host, source)
		} else {
			err = s.carry(ctx, host, source)
		}
		over := err == nil || attempt == 2 || ctx.Err() != nil || !host.Conn.Alive()
		s.leave(self, source, err, over)
		if over {
			break
		}
		s.store.Emit(event.Log{Node: host.Name, Line: fmt.Sprintf("%s did not come from %s (%v); trying another way", s.artifact.Title, source.Name, err)})
	}
	return err
}

// join picks a source, and on the first attempt makes self available to those who come later.
func (s *Spread) join(self *holder, attempt int) *holder {
	s.mu.Lock()
	defer s.mu.Unlock()
	// After a failure only whole copies will do: any other might be waiting on self.
	sources := slices.DeleteFunc(slices.Clone(s.holders), func(h *holder) bool { return !h.Conn.Alive() || attempt > 0 && !h.complete })
	source := s.holders[0]
	if len(sources) > 0 {
		source = slices.MinFunc(sources, func(a, b *holder) int { return a.cost() - b.cost() })
	}
	source.serving++
	if attempt == 0 {
		s.holders = append(s.holders, self)
	}
	return source
}

func (h *holder) cost() int {
	if h.complete {
		return 2 * h.serving
	}
	return 2*h.serving + 1
}

func (s *Spread) leave(self, source *holder, err error, over bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source.serving--
	if self.complete = err == nil; err != nil && over {
		s.holders = slices.DeleteFunc(s.holders, func(h *holder) bool { return h == self })
		close(self.lost)
	}
}

func (s *Spread) relay(ctx context.Context, host Host, source *holder) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-source.lost:
			cancel(errors.New("it failed there"))
		case <-ctx.Done():
		}
	}()
	return s.receive(ctx, host, source.Name, remote.Command{Tethered: true}, "from_node", s.store.Account, strconv.Itoa(source.Port), source.Address)
}

func (s *Spread) carry(ctx context.Context, host Host, source *holder) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		if err := source.Conn.Run(ctx, remote.Command{Script: shell.Line("cat", s.artifact.Path()), Stdout: writer}); err != nil {
			// Not wrapped: the source's lost connection is not this node's.
			writer.CloseWithError(errors.New(source.Name + " could not send it: " + err.Error()))
		}
		writer.Close()
	}()
	return s.receive(ctx, host, workstation, remote.Command{Stdin: reader}, "from_input")
}

func (s *Spread) receive(ctx context.Context, host Host, from string, command remote.Command, source ...string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(time.Hour, func() { cancel(errors.New("the transfer stalled")) })
	defer stall.Stop()
	progress := event.Transfer{Node: host.Name, Artifact: s.artifact.Title, From: from, Bytes: -1, Total: s.sum.Size}
	command.Script = s.store.script(shell.Line("receive", append([]string{s.artifact.Key, strconv.FormatInt(s.sum.Size, 10), s.sum.SHA256}, source...)...))
	command.Line = func(line string) {
		bytes, _ := strconv.ParseInt(line, 10, 64)
		switch {
		case bytes >= progress.Total:
			stall.Stop() // verifying a large file is not a stall
		case bytes > progress.Bytes:
			// Through the workstation, nodes queue for the source's sessions; keepalives watch that route.
			if command.Stdin == nil {
				stall.Reset(stallTimeout)
			}
			progress.Bytes = bytes
			s.store.Emit(progress)
		}
	}
	if err := host.Conn.Run(ctx, command); err != nil {
		return err
	}
	progress.Bytes = progress.Total
	s.store.Emit(progress)
	return nil
}
