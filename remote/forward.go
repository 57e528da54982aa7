package remote

import (
	"context"
	"io"
	"net"
)

// Forward opens a loopback port of the workstation that leads to an address as the node sees it, until ctx ends.
func (c *Conn) Forward(ctx context.Context, address string) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go func() {
				defer near.Close()
				if far, err := c.dial(ctx, "tcp", address); err == nil {
					join(near, far)
				}
			}()
		}
	}()
	return listener.Addr().String(), nil
}

func join(a, b io.ReadWriteCloser) {
	go func() {
		_, _ = io.Copy(a, b)
		a.Close()
	}()
	_, _ = io.Copy(b, a)
	b.Close()
}
