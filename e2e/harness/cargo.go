package harness

import (
	"crypto/rand"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// Cargo is an artifact of random bytes on a lab's head.
type Cargo struct {
	*steps.Artifact
	store.Sum
	lab   *Lab
	hosts []store.Host
}

// NewCargo lets a lab's nodes log in to each other.
func NewCargo(t testing.TB, l *Lab) *Cargo {
	file := l.WriteProfile(t, "trust", "stack: {mpi: none}")
	Run(t, "apply", file, "--yes", "--no-validate").Exits(0)
	lock, err := (&profiles.Profile{File: file}).LoadLock()
	require.NoError(t, err)
	pool := remote.NewPool(remote.Options{Config: l.Path("ssh_config")})
	t.Cleanup(pool.Close)
	c := &Cargo{lab: l}
	for _, member := range lock.Roster {
		conn, err := pool.Dial(t.Context(), member.Name)
		require.NoError(t, err)
		t.Cleanup(conn.Close)
		c.hosts = append(c.hosts, store.Host{Member: member, Conn: conn})
	}
	return c
}

// Make replaces the artifact with a new one.
func (c *Cargo) Make(t testing.TB, size int64) {
	c.Artifact = &steps.Artifact{Key: rand.Text()}
	digest := c.lab.Console(t, "head", fmt.Sprintf("install -D -m 644 /dev/null %[1]s; head -c %d /dev/urandom | tee %[1]s | sha256sum", c.Path(), size)).Text()
	c.Sum = store.Sum{SHA256: digest[:64], Size: size}
}

// Spread sends it to the nodes, which join the chain in their order, and returns the errors of those that did not get it.
func (c *Cargo) Spread(t testing.TB, watch func(event.Transfer)) map[string]error {
	var mu sync.Mutex
	spread := store.Store{Library: steps.NodeLibrary, Account: profiles.DefaultAccount, Emit: func(e event.Event) {
		if transfer, ok := e.(event.Transfer); ok {
			mu.Lock()
			defer mu.Unlock()
			watch(transfer)
		}
	}}.Spread(c.hosts[0], c.Artifact, c.Sum)
	failed := map[string]error{}
	var all sync.WaitGroup
	for _, host := range c.hosts[1:] {
		all.Go(func() {
			if err := spread.Deliver(t.Context(), host); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed[host.Name] = err
			}
		})
		time.Sleep(5 * time.Millisecond)
	}
	all.Wait()
	return failed
}
