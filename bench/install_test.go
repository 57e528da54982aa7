//go:build bench

package bench

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
	"github.com/hpcsetup/hpcsetup/steps/event"
)

// crossed is all that has gone through the bastion's outer link, both ways.
func crossed(b *testing.B, l *Lab) float64 {
	var in, out float64
	_, err := fmt.Sscan(l.Console(b, "bastion", "cd /sys/class/net/eth1/statistics; cat rx_bytes tx_bytes").Text(), &in, &out)
	require.NoError(b, err)
	return in + out
}

// coldApply also compares its traffic with the packages that it had to bring in.
func coldApply(b *testing.B, l *Lab, c clock) {
	require.NoError(b, os.RemoveAll(l.Path("profile.lock")))
	var result Result
	before, payload := crossed(b, l), 0.0
	c.time("cold apply", func() { result = Run(b, "apply", l.Profile(), "--yes", "--no-validate", "--json").Exits(0) })
	for _, transfer := range result.Events[event.Transfer]() {
		if transfer.Inputs && transfer.Bytes == transfer.Total {
			payload += float64(transfer.Total)
		}
	}
	traffic := crossed(b, l) - before
	fmt.Println("of which", result.Summary().Spent)
	fmt.Printf("RESULT %d nodes: %.1f MB through the bastion for %.1f MB of packages: %.2f\n", l.Nodes, traffic/1e6, payload/1e6, traffic/payload)
}

func BenchmarkInstall(b *testing.B) {
	l, c := NewLab(b, *nodes, "--link-rate", map[bool]string{false: "0", true: "100mbit"}[*far]), clock{}
	peer := newAnsible(b, l)
	afresh := func() {
		if l.Renew(b); *far {
			distance(b, l, 50*time.Millisecond)
		}
		peer.prepare(b)
	}
	for round := range *rounds {
		afresh()
		peer.withdraw(b)
		coldApply(b, l, c)
		if round == 0 {
			peer.copyEndState(b)
		}
		afresh()
		c.time("Ansible with Mitogen, cold", func() { peer.run(b, "mitogen_free") })
		require.Contains(b, l.As(b, "hpcsetup", "head", "module load mvapich; mpiexec -hosts node01,node02 -n 2 osu_bw -m 1:1").Text(), "# OSU")
		if *far {
			continue
		}
		afresh()
		c.time("apt and tar alone", func() { peer.floor(b) })
	}
	c.compare("cold apply", "Ansible with Mitogen, cold")
	if !*far {
		c.compare("cold apply", "apt and tar alone")
	}
}

// BenchmarkBastion installs on bare nodes, for the bytes alone.
func BenchmarkBastion(b *testing.B) {
	coldApply(b, NewLab(b, *nodes, "--link-rate", "0"), clock{})
}
