package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Shape is the command that limits what a host sends, given a rate.
const Shape = "tc qdisc replace dev eth0 root tbf burst 64k latency 50ms rate "

// Address is a host's in the cluster.
func (l *Lab) Address(t testing.TB, host string) string {
	t.Helper()
	address, _, _ := strings.Cut(strings.Fields(l.Console(t, host, "ip -o -4 address show eth0").Text())[3], "/")
	return address
}

// SlowSending cuts what a host sends, until the test ends.
func (l *Lab) SlowSending(t testing.TB, host, rate string) {
	t.Helper()
	l.Console(t, host, Shape+rate).Exits(0)
	t.Cleanup(func() { l.Console(t, host, Shape+"100mbit").Exits(0) })
}

// SlowReceiving cuts what reaches a host from a subnet, until the test ends. It works on the switch's end of its link.
func (l *Lab) SlowReceiving(t testing.TB, host, from, rate string) {
	t.Helper()
	index := l.Console(t, host, "cat /sys/class/net/eth0/iflink").Stdout
	files, _ := filepath.Glob("/sys/class/net/*/ifindex")
	for _, file := range files {
		if text, _ := os.ReadFile(file); string(text) == index {
			link := filepath.Base(filepath.Dir(file))
			AsRoot(t, "sh", "-ec", fmt.Sprintf(`tc qdisc add dev %[1]s root handle 1: htb
tc class add dev %[1]s parent 1: classid 1:1 htb rate %[2]s burst 64k cburst 64k quantum 60000
tc filter add dev %[1]s parent 1: protocol ip u32 match ip src %[3]s flowid 1:1`, link, rate, from)).Exits(0)
			t.Cleanup(func() { AsRoot(t, "tc", "qdisc", "delete", "dev", link, "root").Exits(0) })
			return
		}
	}
	require.FailNow(t, "no link on this machine leads to "+host)
}
