package remote

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

//go:embed lease.sh
var leaseFunctions string

// A node takes a workstation that has been silent for this long to be gone. We speak up well before.
const (
	silence   = 90 * time.Second
	heartbeat = 20 * time.Second
)

// operator names who runs this program, and where.
var operator = sync.OnceValue(func() string {
	workstation, _ := os.Hostname()
	return localUser().Username + "@" + workstation
})

var leaseHolder = sync.OnceValue(func() string {
	return fmt.Sprintf("%s (process %d, since %s)", operator(), os.Getpid(), time.Now().UTC().Format(time.RFC3339))
})

// Leased is the error for a node that another run is changing.
type Leased struct{ Holder string }

func (e *Leased) Error() string {
	return fmt.Sprintf("%s is changing it; apply again when that run has ended, or %.0f s after it has gone silent", e.Holder, silence.Seconds())
}

// Lease keeps other runs from changing the node until release is called. A job fails if the lease has been lost.
func (c *Conn) Lease(ctx context.Context) (release func(), err error) {
	take := func(ctx context.Context, first, dead string) (string, error) {
		holder, err := c.Output(ctx, leaseFunctions+first+shell.Line("take_lease", leaseHolder(), dead, strconv.Itoa(int(silence.Seconds()))))
		return shell.Text(holder), err
	}
	holder, err := take(ctx, "", "")
	if hasDied(holder) {
		holder, err = take(ctx, "", holder)
	}
	if err != nil {
		return nil, err
	} else if holder != "" {
		return nil, &Leased{holder}
	}
	c.leased.Store(true)
	ours := shell.Line("holds_lease", leaseHolder())
	kept, stop := context.WithCancel(context.WithoutCancel(ctx))
	go beat(kept, func() error {
		_, err := take(kept, ours, "")
		return err
	})
	return func() {
		stop()
		c.leased.Store(false)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_, _ = c.Output(ctx, leaseFunctions+ours+"rm $lease") // it also ends with the connection
	}, nil
}

// hasDied is true of an earlier run on this workstation, whose connection a node may not have seen break.
func hasDied(holder string) bool {
	var pid int
	rest, local := strings.CutPrefix(holder, operator()+" ")
	_, err := fmt.Sscanf(rest, "(process %d,", &pid)
	return local && err == nil && pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

func (c *Conn) requireLease() string {
	if !c.leased.Load() {
		return ""
	}
	return leaseFunctions + "holds_lease " + shell.Quote(leaseHolder()) + " || { echo 'another run took the node over while this one was silent' >&2; exit 1; }\n"
}

// beat shows a sign of life until ctx ends or that fails.
func beat(ctx context.Context, show func() error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			if show() != nil {
				return
			}
		}
	}
}
