package remote

import (
	"net"
	"runtime/metrics"
	"time"
)

// paced reads from the network no faster than its bytes are dealt with.
// The SSH library would buffer 2 MB for each of the thousand tunnels and sessions that one connection can carry.
type paced struct {
	net.Conn
	unchecked int
}

func (p *paced) Read(into []byte) (int, error) {
	const between, crowd, longest = 64 << 10, 8, 200
	if p.unchecked > between {
		p.unchecked = 0
		for i := 0; i < longest && runnable() > crowd; i++ {
			time.Sleep(time.Millisecond)
		}
	}
	n, err := p.Conn.Read(into)
	p.unchecked += n
	return n, err
}

func runnable() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
