package lab

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const imagePackages = "systemd,systemd-sysv,dbus,openssh-server,sudo,iproute2,procps,ca-certificates"

var (
	//go:embed image.sh
	imageScript string
	//go:embed boot.sh
	bootScript string
)

// image returns the name of the nodes' image, making it unless podman has one from the same inputs.
func (l *Lab) image(ctx context.Context, suite string) (string, error) {
	sources := aptSources(ctx, suite)
	inputs := sha256.Sum256(fmt.Append(nil, imagePackages, imageScript, bootScript, sources))
	name := fmt.Sprintf("localhost/hpcsetup-lab:%s-%x", suite, inputs[:6])
	if _, err := podman(ctx, "image", "exists", name); err == nil {
		return name, nil
	}
	if err := l.checkMachine(ctx, "mmdebstrap"); err != nil {
		return "", err
	}
	l.Say("making the Debian %s image; this takes about a minute, once", suite)
	work, err := os.MkdirTemp("", "hpcsetup-image-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	hook, archive := filepath.Join(work, "image.sh"), filepath.Join(work, "image.tar")
	err = errors.Join(os.WriteFile(hook, []byte(imageScript), 0o700), os.WriteFile(filepath.Join(work, "boot.sh"), []byte(bootScript), 0o600))
	if err != nil {
		return "", err
	}
	args := []string{"--variant=apt", "--include=" + imagePackages, "--customize-hook=" + hook, suite, archive}
	if _, err := output(asRoot(ctx, "mmdebstrap", append(args, sources...)...)); err != nil {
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
