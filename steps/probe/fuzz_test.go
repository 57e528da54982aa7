package probe

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const answer = `connection 10.0.0.1 5 10.0.0.2 22
os debian@13
hostname n1 n1.example.org
cpus 4
link eth0 10.0.0.2/24 1000
pci 0000:01:00.0 0x10de 0x030200 0x2330 16 16 32.0 32.0 0
port mlx5_0 1 0000:02:00.0 ACTIVE InfiniBand 200 Gb/sec
port-link mlx5_0 1 ib0
kernel 6.1 id 6.1
mount server:/home addr=10.0.0.9
sshd port 1
clock 1700000000
`

// harmless holds a node's answer, whatever it is, to facts that are safe to show and to count with.
func harmless(t *testing.T, output string) {
	node := parse(output)
	assert.NotRegexp(t, `[\x00-\x08\x0a-\x1f]`, node.OS+node.Model+node.FQDN+node.Job+node.MPIBanner)
	assert.GreaterOrEqual(t, min(node.CPUs, node.SSHD.Port, node.AccountUID), 0)
	for _, port := range node.Ports {
		assert.GreaterOrEqual(t, port.Rate, 0.0)
	}
}

func TestAnyAnswerIsHarmless(t *testing.T) {
	random, odd := rand.New(rand.NewPCG(1, 2)), []string{"", "-1", "NaN", "1e999", "\x1b[2J", "\n", "x y"}
	for range 3000 {
		words := strings.Split(answer, " ")
		words[random.IntN(len(words))] = odd[random.IntN(len(odd))]
		harmless(t, strings.Join(words[:1+random.IntN(len(words))], " "))
	}
}

func FuzzProbe(f *testing.F) {
	f.Add(answer)
	f.Fuzz(harmless)
}
