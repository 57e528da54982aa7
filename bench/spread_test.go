//go:build bench

package bench

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// BenchmarkSpread sends 50 MB to every node on links of 25 Mbit/s, beside one plain copy to one node.
func BenchmarkSpread(b *testing.B) {
	l, c := NewLab(b, *nodes, "--link-rate", "25mbit"), clock{}
	cargo := NewCargo(b, l)
	for range *rounds {
		cargo.Make(b, 50_000_000)
		c.time("one copy", func() { l.As(b, "hpcsetup", "node01", "ssh head cat "+cargo.Path()+" >copy").Exits(0) })
		c.time("spread", func() { assert.Empty(b, cargo.Spread(b, func(event.Transfer) {})) })
	}
	c.compare("spread", "one copy")
}
