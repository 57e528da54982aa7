package validate

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hpcsetup/hpcsetup/steps/event"
)

const (
	kiB = 1 << 10
	miB = 1 << 20
)

// load is what one launch of osu_bw sends: every size from first to last, doubling.
type load struct {
	first, last        int
	window, iterations int
	// expected is how long that should take.
	expected time.Duration
}

// loadFor sizes a launch to last about a second on a link of that many MB/s.
// The stock sweep sends 12 GB, which takes a quarter of an hour at 100 Mbit/s.
func loadFor(first, last int, mbps float64) load {
	const stockWindow, mostIterations = 64, 1000
	perMessage := float64(2*last-first) / (mbps * 1e6)
	messages := int(1 / perMessage)
	l := load{first: first, last: last, window: min(max(messages/3, 2), stockWindow)}
	l.iterations = min(max(messages/l.window-1, 1), mostIterations)
	if last <= 8*kiB {
		l.iterations = min(l.iterations, 100) // small messages are bound by latency, which the rate does not tell
	}
	l.expected = time.Duration(perMessage * float64(l.window*(l.iterations+l.warmUps())) * float64(time.Second))
	return l
}

func (l load) warmUps() int { return 1 + l.iterations/10 }

func (l load) args() []string {
	return []string{"-m", fmt.Sprintf("%d:%d", l.first, l.last), "-W", strconv.Itoa(l.window), "-i", strconv.Itoa(l.iterations), "-x", strconv.Itoa(l.warmUps())}
}

// deadline allows for a slow launch, and for a link at a twentieth of its rate.
func (l load) deadline() time.Duration { return 20*time.Second + 20*l.expected }

// peak is a pair's bandwidth with large messages. Where the rate is unknown, a short run finds its order first.
func (t Test) peak(ctx context.Context, sender, receiver rail) (mbps float64, err error) {
	record := func(_ int, got float64) { mbps = got }
	if mbps = min(sender.rate, receiver.rate).MBps(); mbps == 0 {
		if err := t.launch(ctx, sender, receiver, loadFor(miB, miB, 6), record); err != nil {
			return 0, err
		}
	}
	if err := t.launch(ctx, sender, receiver, loadFor(miB, miB, mbps), record); err != nil {
		return 0, err
	}
	return mbps, nil
}

// sweep covers osu_bw's 23 sizes in bands, since one launch has one count of iterations for them all.
func (t Test) sweep(ctx context.Context, sender, receiver rail, mbps float64) error {
	for _, band := range [][2]int{{1, 8 * kiB}, {16 * kiB, 256 * kiB}, {512 * kiB, 4 * miB}} {
		err := t.launch(ctx, sender, receiver, loadFor(band[0], band[1], mbps), func(size int, mbps float64) {
			t.Emit(event.Row{Sender: sender.Name, Receiver: receiver.Name, Size: size, MBps: mbps})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
