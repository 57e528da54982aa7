package lab

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	imagePackages = "systemd,systemd-sysv,dbus,openssh-server,sudo,iproute2,procps,ca-certificates"
	vmPackages    = ",linux-image-amd64,udev,kmod,e2fsprogs,libpam-systemd,qemu-system-x86,qemu-utils"
)

//go:embed *.sh
var scripts embed.FS

// image returns the name of an image for hosts, making it unless podman has one from the same inputs.
func (l *Lab) image(ctx context.Context, suite string, vm bool) (string, error) {
	work, err := os.MkdirTemp("", "hpcsetup-image-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	kind, packages, files, hooks := "image", imagePackages, []string{"boot.sh"}, []string{"image.sh"}
	if vm {
		kind, packages, files, hooks = "disk", packages+vmPackages, append(files, "vm-run.sh"), append(hooks, "vm-image.sh")
	}
	sources := aptSources(ctx, suite)
	name, made, err := prepare(ctx, work, suite, fmt.Append(nil, packages, sources), append(files, hooks...)...)
	if made || err != nil {
		return name, err
	}
	if err := l.checkMachine(ctx, "mmdebstrap", "mke2fs"); err != nil {
		return "", err
	}
	l.Say("making the Debian %s %s; this takes a minute or two, once", suite, kind)
	args, archive := []string{"--variant=apt", "--include=" + packages}, filepath.Join(work, "image.tar")
	for _, hook := range hooks {
		args = append(args, "--customize-hook="+filepath.Join(work, hook))
	}
	if _, err := output(asRoot(ctx, "mmdebstrap", append(append(args, suite, archive), sources...)...)); err != nil {
		return "", err
	}
	_, err = podman(ctx, "import", "--quiet", archive, name)
	return name, err
}

// prepare puts scripts in a folder, and names the image that they would make.
func prepare(ctx context.Context, work, tag string, inputs []byte, files ...string) (name string, made bool, err error) {
	for _, file := range files {
		text, _ := scripts.ReadFile(file)
		if err := os.WriteFile(filepath.Join(work, file), text, 0o700); err != nil {
			return "", false, err
		}
		inputs = append(inputs, text...)
	}
	name = fmt.Sprintf("localhost/hpcsetup-lab:%s-%.6x", tag, sha256.Sum256(inputs))
	_, err = podman(ctx, "image", "exists", name)
	return name, err == nil, nil
}

// adapt makes an image for hosts from another, by adding what it lacks of systemd, sshd and sudo.
func (l *Lab) adapt(ctx context.Context, base string) (string, error) {
	work, err := os.MkdirTemp("", "hpcsetup-image-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	container := filepath.Base(work)
	if _, err := podman(ctx, slices.Concat(runtimeFlags("create"), []string{"--name", container, "--network", "host", "--entrypoint", "", "--volume", work + ":/run/lab:ro,z", "--", base, "sh", "/run/lab/adapt.sh"})...); err != nil {
		return "", err
	}
	defer func() { _, _ = podman(context.WithoutCancel(ctx), "rm", "--force", "--time", "0", container) }()
	id, err := podman(ctx, "inspect", "--format", "{{.Image}}", container)
	if err != nil {
		return "", err
	}
	name, made, err := prepare(ctx, work, "from", []byte(id), "adapt.sh", "boot.sh", "image.sh")
	if made || err != nil {
		return name, err
	}
	l.Say("making hosts of %s; this can take a few minutes, once", base)
	if _, err := podman(ctx, "start", "--attach", container); err != nil {
		return "", err
	}
	root, err := podman(ctx, "mount", container)
	if err == nil {
		_, err = output(asRoot(ctx, filepath.Join(work, "image.sh"), root))
	}
	if err == nil {
		_, err = podman(ctx, "commit", "--quiet", "--change", "LABEL=hpcsetup.image="+base, container, name)
	}
	return name, err
}

// runtimeFlags start a podman command. crun refuses hybrid cgroups, and podman's default limits can exceed the machine's.
func runtimeFlags(command string) []string {
	return []string{"--runtime", "runc", command, "--ulimit", "nofile=16384:16384", "--ulimit", "nproc=16384:16384"}
}

// aptSources points the image at the Debian mirror that this machine uses. Without one, mmdebstrap picks its own.
func aptSources(ctx context.Context, suite string) []string {
	mirrors, _ := output(exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", "Component: main"))
	for mirror := range strings.FieldsSeq(mirrors) {
		if strings.HasPrefix(mirror, "http") {
			return []string{fmt.Sprintf("deb %s %s main contrib non-free non-free-firmware", mirror, suite)}
		}
	}
	return nil
}
