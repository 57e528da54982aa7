package remote

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"fmt"
	"math/rand/v2"
	"net"

	"golang.org/x/crypto/ssh"
)

// listen takes connections to a loopback port of the node. Where sshd does not forward, the node's own ssh holds the port,
// and brings them here over the standard streams of a command.
func (c *Conn) listen() (net.Listener, error) {
	if !c.system { // a master never passes the answer on
		if listener, err := c.client.Listen("tcp", "127.0.0.1:0"); err == nil {
			return listener, nil
		}
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), nil)
	if err != nil {
		return nil, err
	}
	config := &ssh.ServerConfig{NoClientAuth: true} // the stream is already the operator's, to a verified node
	signer, _ := ssh.NewSignerFromKey(key)
	config.AddHostKey(signer)
	ctx, cancel := context.WithCancel(context.Background())
	l := &sessionListener{address: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 20000 + rand.IntN(10000)}, cancel: cancel}
	ours, theirs := net.Pipe()
	failed := make(chan error, 1)
	go func() {
		defer theirs.Close()
		// ProxyCommand=- keeps this ssh on the verified stream, so it has no host key to check. It asks for -R once -L listens.
		failed <- c.Run(ctx, Command{Stdin: theirs, Stdout: theirs, Script: fmt.Sprintf("exec ssh -F /dev/null -N -o ProxyCommand=- -o LogLevel=ERROR "+
			"-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o GlobalKnownHostsFile=/dev/null -o ExitOnForwardFailure=yes -o ServerAliveInterval=30 "+
			"-L %s:localhost:1 -R 1:localhost:1 workstation", l.address)})
	}()
	if _, channels, requests, err := ssh.NewServerConn(ours, config); err == nil {
		if ready, ok := <-requests; ok && ready.Reply(true, nil) == nil {
			go ssh.DiscardRequests(requests)
			l.channels = channels
			return l, nil
		}
	}
	defer cancel()
	ours.Close()
	return nil, fmt.Errorf("its sshd refuses remote forwarding, and its ssh could not stand in: %w", <-failed)
}

type sessionListener struct {
	address  net.Addr
	channels <-chan ssh.NewChannel
	cancel   func()
}

func (l *sessionListener) Accept() (net.Conn, error) {
	offer, open := <-l.channels
	if !open {
		return nil, net.ErrClosed
	}
	channel, requests, err := offer.Accept()
	if err != nil {
		return nil, err
	}
	go ssh.DiscardRequests(requests)
	ours, theirs := net.Pipe()
	go join(channel, theirs)
	return ours, nil
}

func (l *sessionListener) Close() error {
	l.cancel()
	return nil
}

func (l *sessionListener) Addr() net.Addr { return l.address }
