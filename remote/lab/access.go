package lab

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const configHeader = "# Written by `hpcsetup lab up`, and removed by `hpcsetup lab down`.\n"

// SSHConfig is the file with which `ssh -F` reaches the lab's hosts.
func (l *Lab) SSHConfig() string { return filepath.Join(l.Dir, "ssh_config") }

func (l *Lab) keyDir(host string) string { return filepath.Join(l.Dir, "lab-keys", host) }

// checkDir refuses to overwrite an ssh_config of the operator's own.
func (l *Lab) checkDir() error {
	if config, err := os.ReadFile(l.SSHConfig()); err == nil && !strings.HasPrefix(string(config), configHeader) {
		return fmt.Errorf("%s is not a lab's, and would be overwritten; use another directory", l.SSHConfig())
	}
	return nil
}

// writeAccess makes the operator's key and each host's, and an ssh_config that already knows them.
func (l *Lab) writeAccess(ctx context.Context, hosts []string, addresses map[string]netip.Addr, port int) error {
	if err := l.removeAccess(); err != nil {
		return err
	}
	identity, knownHosts := l.keyDir("id_ed25519"), l.keyDir("known_hosts")
	operator, err := makeKey(ctx, identity)
	if err != nil {
		return err
	}
	var config, known strings.Builder
	config.WriteString(configHeader)
	for _, host := range hosts {
		hostKey, err := makeKey(ctx, filepath.Join(l.keyDir(host), "host_key"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(l.keyDir(host), "authorized_keys"), operator, 0o600); err != nil {
			return err
		}
		if host == Bastion {
			fmt.Fprintf(&config, "Host %s\n  HostName 127.0.0.1\n  Port %d\n", host, port)
			fmt.Fprintf(&known, "[127.0.0.1]:%d %s", port, hostKey)
		} else {
			fmt.Fprintf(&config, "Host %s\n  HostName %s\n  ProxyJump %s\n", host, addresses[host], Bastion)
			fmt.Fprintf(&known, "%s %s", addresses[host], hostKey)
		}
	}
	fmt.Fprintf(&config, "Host *\n  User %s\n  IdentityFile \"%s\"\n  IdentitiesOnly yes\n  UserKnownHostsFile \"%s\"\n", Login, identity, knownHosts)
	return errors.Join(os.WriteFile(knownHosts, []byte(known.String()), 0o600), os.WriteFile(l.SSHConfig(), []byte(config.String()), 0o600))
}

func (l *Lab) removeAccess() error {
	if err := l.checkDir(); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(l.keyDir("")), os.RemoveAll(l.SSHConfig()))
}

// makeKey writes a new key pair and returns its public half.
func makeKey(ctx context.Context, file string) ([]byte, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, err
	}
	if _, err := output(exec.CommandContext(ctx, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", file)); err != nil {
		return nil, err
	}
	return os.ReadFile(file + ".pub")
}
