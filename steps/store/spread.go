package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// Spread carries one artifact from its builder to the nodes that ask for it.
type Spread struct {
	store    Store
	artifact *steps.Artifact
	sum      Sum
	chain    chain
}

// Spread starts from a builder that has made an artifact.
func (s Store) Spread(builder Host, artifact *steps.Artifact, sum Sum) *Spread {
	return &Spread{store: s, artifact: artifact, sum: sum, chain: chain{holders: []*holder{{Host: builder, complete: true}}}}
}

// Deliver returns once a node holds a verified copy. It tries the chain, then a node that has the whole artifact,
// and last the operator's own connections, which work where nodes cannot log in to each other. Each try resumes the last.
func (s *Spread) Deliver(ctx context.Context, host Host) (err error) {
	self := s.chain.join(host)
	defer func() { s.chain.leave(self, err == nil) }()
	for failures := 0; ; {
		source, linkCtx, unlink := s.chain.link(ctx, self)
		if failures < 2 {
			err = s.relay(linkCtx, self, source)
		} else {
			err = s.carry(linkCtx, self, source)
		}
		unlink(nil)
		switch {
		case err == nil || ctx.Err() != nil || !host.Conn.Alive():
			return err
		case errors.Is(context.Cause(linkCtx), errRerouted):
			continue
		case failures == 2:
			return err
		}
		failures++
		s.chain.retry(self)
		s.store.Emit(event.Log{Node: host.Name, Line: fmt.Sprintf("%s did not come from %s (%v); trying another way", s.artifact.Title, source.Name, err)})
	}
}

func (s *Spread) relay(ctx context.Context, self *holder, source Host) error {
	return s.receive(ctx, self, source.Name, remote.Command{Tethered: true}, "from_node", s.store.Account, strconv.Itoa(source.Port), source.Address)
}

func (s *Spread) carry(ctx context.Context, self *holder, source Host) error {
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
	return s.receive(ctx, self, workstation, remote.Command{Stdin: reader}, "from_input")
}

func (s *Spread) receive(ctx context.Context, host *holder, from string, command remote.Command, source ...string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(time.Hour, func() { cancel(errors.New("the transfer stalled")) })
	defer stall.Stop()
	progress := event.Transfer{Node: host.Name, Artifact: s.artifact.Title, From: from, Bytes: -1, Total: s.sum.Size}
	command.Script = s.store.script(shell.Line("receive", append([]string{s.artifact.Key, strconv.FormatInt(s.sum.Size, 10), s.sum.SHA256}, source...)...))
	var pace pace
	command.Line = func(line string) {
		bytes, _ := strconv.ParseInt(line, 10, 64)
		if bytes >= progress.Total {
			stall.Stop() // verifying a large file is not a stall
			return
		}
		// Through the workstation, nodes queue for the source's sessions; keepalives watch that route.
		relayed := command.Stdin == nil
		if relayed && pace.left(bytes, progress.Total) > 3*patience {
			s.chain.crawls(host)
		}
		if bytes > progress.Bytes {
			if relayed {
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

// pace holds a transfer's last reports, which come twice a second.
type pace []int64

// left is how long the transfer would still take. It is zero until that can be told.
func (p *pace) left(bytes, total int64) time.Duration {
	const reports, span = 7, 3 * time.Second
	if *p = append((*p)[max(0, len(*p)+1-reports):], bytes); len(*p) < reports {
		return 0
	}
	return span * time.Duration(min((total-bytes)/max(bytes-(*p)[0], 1), 1e6))
}
