//go:build bench

package bench

import (
	"net"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

// distance puts a round trip of that length between this machine and a lab's bastion, for everything that uses its ssh_config.
func distance(b *testing.B, l *Lab, roundTrip time.Duration) {
	config := Read(b, l.Path("ssh_config"))
	port := regexp.MustCompile(`Port (\d+)`).FindStringSubmatch(config)[1]
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	require.NoError(b, err)
	b.Cleanup(func() { listener.Close() })
	_, far, _ := net.SplitHostPort(listener.Addr().String())
	Write(b, l.Path("ssh_config"), strings.Replace(config, "Port "+port, "Port "+far, 1))
	Write(b, l.Path("lab-keys/known_hosts"), strings.Replace(Read(b, l.Path("lab-keys/known_hosts")), "]:"+port, "]:"+far, 1))
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(b.Context(), "tcp", "127.0.0.1:"+port)
			if err != nil {
				client.Close()
				continue
			}
			go delay(client, server, roundTrip/2)
			go delay(server, client, roundTrip/2)
		}
	}()
}

func delay(to, from net.Conn, by time.Duration) {
	type chunk struct {
		bytes []byte
		due   time.Time
	}
	underWay := make(chan chunk, 256)
	go func() {
		defer close(underWay)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			underWay <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(by)}
		}
	}()
	for c := range underWay {
		time.Sleep(time.Until(c.due))
		_, _ = to.Write(c.bytes) // the other direction sees the end
	}
	to.Close()
}
