package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
)

// sshdTrials bounds the changes on trial at once, so that no node's timer runs out while its proof waits in a queue.
const sshdTrials = 24

var errLockOut = errors.New("sshd: the settings would lock you out")

// sshdGate lets one node try an sshd change before the rest, and jump hosts only after the nodes behind them.
type sshdGate struct {
	routes routes
	// canary is held by the node that goes first. decided is closed when one has shown whether the settings are safe.
	canary, decided, trials chan struct{}
	// lockedOut names the canary, if they are not.
	lockedOut string
}

func newSSHDGate(routes routes) *sshdGate {
	return &sshdGate{routes: routes, canary: make(chan struct{}, 1), decided: make(chan struct{}), trials: make(chan struct{}, sshdTrials)}
}

func (g *sshdGate) pass(ctx context.Context, n *node, try func() error) error {
	for _, other := range g.routes[n] {
		<-other.progress.ended
	}
	select {
	case g.canary <- struct{}{}:
		err := try()
		if errors.Is(err, errLockOut) {
			g.lockedOut = n.name
		} else if err != nil { // which says nothing about the other nodes
			<-g.canary
			return err
		}
		close(g.decided)
		return err
	case <-g.decided:
	}
	if g.lockedOut != "" {
		return fmt.Errorf("sshd: left as it was, since the settings would have locked you out of %s; correct sshd.settings", g.lockedOut)
	}
	g.trials <- struct{}{}
	defer func() { <-g.trials }()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return try()
}

// trySSHD puts a change on trial, and keeps it only from a new connection that can log in and become root.
func (r *Run) trySSHD(ctx context.Context, n *node, batch steps.Batch, sshd steps.SSHD, gate *sshdGate) error {
	if err := r.runBatch(ctx, n, batch); err != nil {
		return err
	}
	proofCtx, cancel := context.WithTimeoutCause(ctx, sshd.Grace/2, errors.New("no answer in time"))
	defer cancel()
	err := r.prove(proofCtx, n, sshd, gate.routes[n])
	switch {
	case err == nil:
		r.finishStep(n, batch.Steps[0].Name)
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !n.conn.Alive():
		return remote.ErrLost
	}
	outcome := "it was rolled back"
	if n.conn.Run(ctx, remote.Command{Script: n.library + sshd.Restore()}) != nil {
		outcome = fmt.Sprintf("the node rolls it back by itself within %.0f s", sshd.Grace.Seconds())
	}
	return fmt.Errorf("%w (%s), so %s; correct sshd.settings", errLockOut, err.Error(), outcome)
}

func (r *Run) prove(ctx context.Context, n *node, sshd steps.SSHD, behind []*node) error {
	fresh, err := n.conn.Redial(ctx)
	if err != nil {
		return err
	}
	defer fresh.Close()
	if i := slices.IndexFunc(behind, func(other *node) bool { return other.conn.Alive() }); i >= 0 {
		if err := fresh.Forwards(ctx, behind[i].conn); err != nil {
			return err
		}
	}
	var last string
	err = fresh.Run(ctx, remote.Command{Script: n.library + sshd.Keep(), Line: func(line string) { last = line }})
	if err != nil && last != "" {
		return errors.New(last)
	}
	return err
}
