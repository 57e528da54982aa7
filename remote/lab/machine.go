package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// checkMachine says what this machine lacks, and has sudo ask for its password now if it will be needed.
func (l *Lab) checkMachine(ctx context.Context, programs ...string) error {
	if runtime.GOOS != "linux" {
		return errors.New("the lab needs Linux; run it in a Linux virtual machine")
	}
	for _, program := range programs {
		_, onPath := exec.LookPath(program)
		if _, inSbin := os.Stat("/usr/sbin/" + program); onPath != nil && inSbin != nil {
			return fmt.Errorf("the lab needs %s; on Debian or Ubuntu: sudo apt-get install podman runc netavark iptables mmdebstrap debian-archive-keyring openssh-client", program)
		}
	}
	if os.Geteuid() == 0 || exec.CommandContext(ctx, "sudo", "-n", "true").Run() == nil && l.saidSudo {
		return nil
	}
	l.Say("using sudo: rootless podman cannot run these nodes")
	l.saidSudo = true
	if out, err := exec.CommandContext(ctx, "sudo", "true").CombinedOutput(); err != nil {
		return fmt.Errorf("the lab needs root or sudo: %w: %s", err, bytes.TrimSpace(out))
	}
	return nil
}

var virtualisation = regexp.MustCompile(`\b(vmx|svm)\b`)

// hasKVM is true where the processor can run virtual machines itself. Elsewhere they are emulated.
func hasKVM() bool {
	cpu, _ := os.ReadFile("/proc/cpuinfo")
	_, err := os.Stat("/dev/kvm")
	return err == nil && virtualisation.Match(cpu)
}

// podman never interrupts a command that has begun, since that leaves half-made containers that cannot be removed.
func podman(ctx context.Context, args ...string) (string, error) {
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return output(asRoot(context.WithoutCancel(ctx), "podman", args...))
}

func asRoot(ctx context.Context, program string, args ...string) *exec.Cmd {
	if os.Geteuid() != 0 {
		program, args = "sudo", append([]string{"-n", program}, args...)
	}
	cmd := exec.CommandContext(ctx, program, args...)
	// Ctrl-C is for us, who clean up, and not for our children.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	return cmd
}

// output names the command that failed, since the lab runs many.
func output(cmd *exec.Cmd) (string, error) {
	out, err := shell.Output(cmd)
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(cmd.Args[:min(3, len(cmd.Args))], " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}
