// Package lab runs a practice cluster on podman: a bastion, a head and compute nodes, each with real systemd and sshd.
package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// The lab's fixed names.
const (
	Bastion = "bastion"
	Head    = "head"
	Login   = "admin"
)

// MaxNodes keeps a lab within one /24.
const MaxNodes = 240

const dirLabel = "hpcsetup.lab"

// Lab is the practice cluster that lives in one directory.
type Lab struct {
	Dir string
	// Say reports progress.
	Say func(format string, args ...any)

	saidSudo bool
}

// Spec is what a lab is made of.
type Spec struct {
	Nodes int
	// Suite is the codename of a Debian release.
	Suite string
	// Image, if set, is a container image to make the hosts from, in place of that release.
	Image string
	// LinkRate limits what each host sends, in bits a second. Zero leaves the links unshaped.
	LinkRate float64
	// VM makes the head and the compute nodes virtual machines, with a kernel and a Soft-RoCE device of their own.
	VM bool
	// Shares are directories that all hosts have in common, as a cluster has over NFS.
	Shares []string
}

var containerName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,40}$`)

// New returns the lab of a directory, whether or not it is up.
func New(dir string, say func(string, ...any)) (*Lab, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if !containerName.MatchString(filepath.Base(dir)) || strings.ContainsAny(dir, `:,"%`) {
		return nil, fmt.Errorf("%s cannot hold a lab, whose containers are named after it; use a name of up to 40 letters, digits, '.', '-' and '_', on a path with none of : , \" %%", dir)
	}
	return &Lab{Dir: dir, Say: say}, nil
}

// Compute returns the names of a lab's compute nodes.
func Compute(nodes int) []string {
	names := make([]string, nodes)
	for i := range names {
		names[i] = fmt.Sprintf("node%02d", i+1)
	}
	return names
}

// Container is the name of a host's container.
func (l *Lab) Container(host string) string { return l.name() + "-" + host }

func (l *Lab) name() string { return "hpcsetup-" + filepath.Base(l.Dir) }

func (l *Lab) volume(share int) string { return fmt.Sprint(l.name(), "-share", share) }

// Up starts the lab and waits until every sshd listens. If it fails or is cancelled, it leaves nothing running.
func (l *Lab) Up(ctx context.Context, spec Spec) (err error) {
	if err := l.checkMachine(ctx, "podman", "runc", "ssh-keygen"); err != nil {
		return err
	}
	if _, err := podman(ctx, "network", "exists", l.name()); err == nil {
		return fmt.Errorf("a lab called %s is already up; take it down with `hpcsetup lab down --dir DIR`, or use a directory of another name", filepath.Base(l.Dir))
	}
	if err := l.checkDir(); err != nil {
		return err
	}
	var image string
	if spec.Image != "" {
		image, err = l.adapt(ctx, spec.Image)
	} else {
		image, err = l.image(ctx, spec.Suite, false)
	}
	nodeImage := image
	if spec.VM && err == nil {
		nodeImage, err = l.image(ctx, spec.Suite, true)
	}
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, l.Down(context.WithoutCancel(ctx)))
		}
	}()
	hosts := append([]string{Bastion, Head}, Compute(spec.Nodes)...)
	l.Say("starting %d hosts", len(hosts))
	addresses, err := l.makeNetworks(ctx, hosts)
	if err != nil {
		return err
	}
	port, err := freePort(ctx)
	if err != nil {
		return err
	}
	if err := l.writeAccess(ctx, hosts, addresses, port); err != nil {
		return err
	}
	for i := range spec.Shares {
		if _, err := podman(ctx, "volume", "create", "--label", dirLabel+"="+l.Dir, l.volume(i)); err != nil {
			return err
		}
	}
	if err := l.start(ctx, Bastion, image, addresses[Bastion], port, spec); err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, host := range hosts[1:] {
		group.Go(func() error { return l.start(groupCtx, host, nodeImage, addresses[host], port, spec) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func (l *Lab) start(ctx context.Context, host, image string, address netip.Addr, port int, spec Spec) error {
	args := append(runtimeFlags("run"),
		"--detach", "--name", l.Container(host), "--hostname", host, "--label", dirLabel+"="+l.Dir,
		"--systemd=always", "--restart=always", "--no-hosts", "--dns=none", "--http-proxy=false", "--shm-size", "512m",
		"--cap-add", "NET_ADMIN,SYS_PTRACE,AUDIT_WRITE",
		"--volume", l.keyDir(host)+":/run/lab:ro,z",
		"--env", "LAB_RATE="+strconv.FormatFloat(spec.LinkRate, 'f', 0, 64),
		// Without a fixed MAC, a host that restarts is out of reach until its neighbours forget the old one.
		"--network", fmt.Sprintf("%s:interface_name=eth0,ip=%s,mac=02:00:%s", l.name(), address, net.HardwareAddr(address.AsSlice())),
	)
	for i, share := range spec.Shares {
		args = append(args, "--volume", l.volume(i)+":"+share)
	}
	if host == Bastion {
		args = append(args, "--network", l.name()+"-door:interface_name=eth1", "--publish", fmt.Sprintf("127.0.0.1:%d:22", port))
	}
	program, watcher, awaitSSHD := "/sbin/init", host, `until systemctl --quiet is-active ssh sshd 2>/dev/null; do sleep 0.1; done`
	if spec.VM && host != Bastion {
		program, watcher, awaitSSHD = "lab-vm", Bastion, fmt.Sprintf(`until : </dev/tcp/%s/22; do sleep 1; done 2>/dev/null`, address)
		if args = append(args, "--device", "/dev/net/tun"); hasKVM() {
			args = append(args, "--device", "/dev/kvm")
		}
	}
	if _, err := podman(ctx, append(args, image, program)...); err != nil {
		return err
	}
	if _, err := podman(ctx, "exec", l.Container(watcher), "timeout", "300", "bash", "-c", awaitSSHD); err != nil {
		return fmt.Errorf("sshd did not start on %s: %w", host, err)
	}
	return nil
}

// Down removes the lab's containers, networks and keys. Other files in its directory stay.
func (l *Lab) Down(ctx context.Context) error {
	if err := l.checkMachine(ctx, "podman"); err != nil {
		return err
	}
	ours := "label=" + dirLabel + "=" + l.Dir
	for _, kind := range []struct{ list, remove []string }{
		{[]string{"ps", "--all"}, []string{"rm", "--force", "--time", "0"}},
		{[]string{"volume", "ls"}, []string{"volume", "rm"}},
		{[]string{"network", "ls"}, []string{"network", "rm"}},
	} {
		names, err := podman(ctx, append(kind.list, "--quiet", "--filter", ours)...)
		if err == nil && names != "" {
			_, err = podman(ctx, append(kind.remove, strings.Fields(names)...)...)
		}
		if err != nil {
			return err
		}
	}
	return l.removeAccess()
}
