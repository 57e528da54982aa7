//go:build bench

package bench

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/steps"
	"github.com/hpcsetup/hpcsetup/steps/event"
	"github.com/hpcsetup/hpcsetup/steps/store"
)

// BenchmarkSpread sends 50 MB to every node on links of 25 Mbit/s, beside one plain copy to one node.
func BenchmarkSpread(b *testing.B) {
	const size = 50_000_000
	l, c := NewLab(b, *nodes, "--link-rate", "25mbit"), clock{}
	file := l.WriteProfile(b, "trust", "stack: {mpi: none}")
	Run(b, "apply", file, "--yes", "--no-validate").Exits(0)
	profile, err := profiles.Load(file)
	require.NoError(b, err)
	lock, err := profile.LoadLock()
	require.NoError(b, err)
	pool := remote.NewPool(remote.Options{Config: l.Path("ssh_config")})
	defer pool.Close()
	var hosts []store.Host
	for _, member := range lock.Roster {
		conn, err := pool.Dial(b.Context(), member.Name)
		require.NoError(b, err)
		defer conn.Close()
		hosts = append(hosts, store.Host{Member: member, Conn: conn})
	}
	s := store.Store{Library: steps.NodeLibrary, Account: profile.Account(), Emit: func(event.Event) {}}
	for round := range *rounds {
		artifact := &steps.Artifact{Key: strings.Repeat("a", round+1)}
		digest := l.Console(b, "head", "install -D -m 644 /dev/null "+artifact.Path()+"; head -c 50000000 /dev/urandom | tee "+artifact.Path()+" | sha256sum").Text()
		c.time("one copy", func() { l.As(b, "hpcsetup", "node01", "ssh head cat "+artifact.Path()+" >copy").Exits(0) })
		c.time("spread", func() {
			spread := s.Spread(hosts[0], artifact, store.Sum{SHA256: digest[:64], Size: size})
			var all sync.WaitGroup
			for _, host := range hosts[1:] {
				all.Go(func() { assert.NoError(b, spread.Deliver(b.Context(), host)) })
			}
			all.Wait()
		})
	}
	c.compare("spread", "one copy")
}
