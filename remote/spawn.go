package remote

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"syscall"
)

// process is a program that talks over a stream. Each ends when the other does.
type process struct {
	ended      chan struct{}
	complaints tail
}

func attach(cmd *exec.Cmd, stream net.Conn) (*process, error) {
	p := &process{ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stream, &p.complaints, keepaliveEvery
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.Copy(stdin, stream)
		_ = cmd.Process.Signal(syscall.SIGHUP)
	}()
	go func() {
		_ = cmd.Wait()
		close(p.ended)
		stream.Close()
	}()
	return p, nil
}

// commandConn is the stream of a ProxyCommand.
type commandConn struct {
	net.Conn
	*process
}

func spawn(cmd *exec.Cmd) (net.Conn, error) {
	ours, theirs := net.Pipe()
	p, err := attach(cmd, theirs)
	if err != nil {
		return nil, fmt.Errorf("ProxyCommand: %w", err)
	}
	return commandConn{ours, p}, nil
}
