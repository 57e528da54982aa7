package lab

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	inputs := fmt.Append(nil, packages, sources)
	for _, file := range append(files, hooks...) {
		text, _ := scripts.ReadFile(file)
		if err := os.WriteFile(filepath.Join(work, file), text, 0o700); err != nil {
			return "", err
		}
		inputs = append(inputs, text...)
	}
	name := fmt.Sprintf("localhost/hpcsetup-lab:%s-%.6x", suite, sha256.Sum256(inputs))
	if _, err := podman(ctx, "image", "exists", name); err == nil {
		return name, nil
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
