package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

// The values of Options.Client, besides the empty one that chooses for each host.
const (
	Builtin = "builtin"
	OpenSSH = "openssh"
)

var hasTicket = sync.OnceValue(func() bool { return exec.CommandContext(context.Background(), "klist", "-s").Run() == nil })

// needsOpenSSH is decided beforehand, because a refused login counts against the operator's address.
func (p *Pool) needsOpenSSH(ctx context.Context, e *endpoint) bool {
	if p.options.Client != "" {
		return p.options.Client == OpenSSH
	}
	return e.get("pkcs11provider") != "" || e.get("hostbasedauthentication") == "yes" ||
		e.get("gssapiauthentication") == "yes" && hasTicket() || p.keys.needsToken(ctx, e)
}

// askpass hands ssh's questions to us. ssh keeps it from the terminal, which the wizard has.
const askpass = `#!/bin/sh
cd "${0%/*}"
printf %s "$1" >question
[ "${SSH_ASKPASS_PROMPT-}" = none ] || exec cat answer
`

// throughOpenSSH has the system's ssh log in over a stream, and speaks to the host through that as its master.
func (l *login) throughOpenSSH(stream net.Conn) (client *ssh.Client, err error) {
	// A socket's path must be short.
	dir, err := os.MkdirTemp("/tmp", "hpcsetup-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	socket, script := filepath.Join(dir, "master"), filepath.Join(dir, "askpass")
	args := []string{"-N", "-M", "-S", socket}
	for _, option := range []string{
		"ProxyCommand=-", "StrictHostKeyChecking=yes", "UpdateHostKeys=no", "ControlPersist=no", "ClearAllForwardings=yes", "ForwardAgent=no", "ForwardX11=no",
		"PermitLocalCommand=no", "ServerAliveInterval=10", "ServerAliveCountMax=5", "LogLevel=ERROR", "BatchMode=" + map[bool]string{true: "yes", false: "no"}[l.pool.options.Ask == nil],
	} {
		args = append(args, "-o", option)
	}
	cmd := exec.CommandContext(context.WithoutCancel(l.ctx), "ssh", slices.Concat(args, l.endpoint.args)...)
	cmd.Env = append(os.Environ(), "SSH_ASKPASS="+script, "SSH_ASKPASS_REQUIRE=force", "DISPLAY="+cmp.Or(os.Getenv("DISPLAY"), "none"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	questions, answers := filepath.Join(dir, "question"), filepath.Join(dir, "answer")
	if err := errors.Join(os.WriteFile(script, []byte(askpass), 0o700), syscall.Mkfifo(questions, 0o600), syscall.Mkfifo(answers, 0o600)); err != nil {
		return nil, err
	}
	master, err := attach(cmd, stream)
	if err != nil {
		return nil, err
	}
	asked, err := os.OpenFile(questions, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer asked.Close()
	go l.serveAskpass(asked, answers)
	for {
		if control, err := new(net.Dialer).DialContext(l.ctx, "unix", socket); err == nil {
			conn, channels, requests, err := ssh.NewControlClientConn(control)
			if err != nil {
				return nil, err
			}
			go func() {
				_ = conn.Wait()
				stream.Close()
			}()
			return ssh.NewClient(conn, channels, requests), nil
		}
		select {
		case <-master.ended:
			return nil, &refusedError{l.endpoint.get("user"), fmt.Sprintf("ssh says %q; make `ssh %s` work first", master.complaints.String(), l.endpoint.name)}
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (l *login) serveAskpass(questions io.Reader, answers string) {
	for text := make([]byte, 4096); ; {
		n, err := questions.Read(text)
		if err != nil {
			return
		}
		question := string(text[:n])
		if strings.HasPrefix(question, "Confirm user presence") { // the token blinks, and ssh reads no answer
			continue
		}
		reply, err := l.answer("", "", []string{question}, nil)
		if err != nil {
			l.hangUp(err)
			reply = []string{""}
		}
		_ = os.WriteFile(answers, []byte(reply[0]+"\n"), 0o600) // ssh says so if it gets none
	}
}

// borrow reaches hosts through the operator's own ControlMaster, which may have had the day's one code.
// Each tunnel is an `ssh -W`: speaking to that master directly could end it.
func borrow(ctx context.Context, e *endpoint, hostKey string, via *link) *link {
	if e.get("controlpath") == "" || exec.CommandContext(ctx, "ssh", append([]string{"-O", "check"}, e.args...)...).Run() != nil {
		return nil
	}
	return &link{endpoint: e, via: via, hostKey: hostKey, closed: make(chan struct{}), close: func() {}, dial: func(ctx context.Context, _, address string) (net.Conn, error) {
		return spawn(exec.CommandContext(context.WithoutCancel(ctx), "ssh", append([]string{"-o", "BatchMode=yes", "-W", address}, e.args...)...))
	}}
}
