//go:build full

package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

func TestSpreadingSurvives(t *testing.T) {
	const size = 60_000_000
	l := NewLab(t, 4)
	cargo := NewCargo(t, l)
	intact := func(t *testing.T, hosts ...string) {
		for _, host := range hosts {
			assert.Equal(t, cargo.SHA256+"  -", l.Console(t, host, "sha256sum <"+cargo.Path()).Text(), host)
		}
	}
	// overtaken lets a node off its slow link only once the last node, which started behind it, has the whole file.
	overtaken := func(t *testing.T, slow string, slowDown func(*testing.T)) {
		cargo.Make(t, size)
		done, crawled, failed := make(chan struct{}), int64(0), make(chan map[string]error)
		t.Run("meanwhile", func(inner *testing.T) {
			slowDown(inner)
			go func() {
				failed <- cargo.Spread(t, func(e event.Transfer) {
					if e.Node == "node04" && e.Bytes == e.Total {
						assert.Less(t, crawled, int64(size/2), "it waited for %s", slow)
						close(done)
					} else if e.Node == slow {
						crawled = e.Bytes
					}
				})
			}()
			<-done
		})
		assert.Empty(t, <-failed)
		intact(t, l.Hosts()...)
	}
	t.Run("a first node that crawls", func(t *testing.T) {
		overtaken(t, "node01", func(t *testing.T) { l.SlowReceiving(t, "node01", "0.0.0.0/0", "4mbit") })
	})
	t.Run("a node that is slow to send", func(t *testing.T) {
		cargo.Make(t, size)
		l.SlowSending(t, "node02", "4mbit")
		fromIt := int64(0)
		assert.Empty(t, cargo.Spread(t, func(e event.Transfer) {
			if e.From == "node02" {
				fromIt = max(fromIt, e.Bytes)
			}
		}))
		assert.Less(t, fromIt, int64(size/2))
		intact(t, l.Hosts()...)
	})
	t.Run("a part is resumed, and a wrong part is not kept", func(t *testing.T) {
		cargo.Make(t, size/10)
		l.As(t, "hpcsetup", "node04", "ssh head head -c 4000000 "+cargo.Path()+" >part").Exits(0)
		l.Console(t, "node04", "cp ~hpcsetup/part "+cargo.Path()).Exits(0)
		// So that the last node starts with more than the node that it reads from.
		l.SlowReceiving(t, "node01", "0.0.0.0/0", "16mbit")
		received := func() string { return "$(cat /sys/class/net/eth0/statistics/rx_bytes)" }
		before := l.Console(t, "node04", "echo "+received()).Text()
		assert.Empty(t, cargo.Spread(t, func(event.Transfer) {}))
		intact(t, l.Hosts()...)
		l.Console(t, "node04", "test $(("+received()+" - "+before+")) -lt 4000000").Exits(0)

		cargo.Make(t, size/10)
		l.Console(t, "node01", "head -c 1000000 /dev/zero >"+cargo.Path()).Exits(0)
		assert.Empty(t, cargo.Spread(t, func(event.Transfer) {}))
		intact(t, l.Hosts()...)
	})
	t.Run("a node that dies", func(t *testing.T) {
		cargo.Make(t, size)
		alive := true
		failed := cargo.Spread(t, func(e event.Transfer) {
			if alive && e.Node == "node03" && e.Bytes > size/5 {
				alive = false
				assert.Zero(t, AsRoot(t, "podman", "stop", "--time", "0", l.Container("node02")).Code)
			}
		})
		assert.Equal(t, []string{"node02"}, slices.Collect(maps.Keys(failed)))
		intact(t, "node01", "node03", "node04")
	})
}
