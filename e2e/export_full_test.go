//go:build full

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/hpcsetup/hpcsetup/e2e/harness"
)

func TestExportsBuildAndRunMPI(t *testing.T) {
	l := NewLab(t, 1)
	base := AsRoot(t, "podman", "inspect", "--format", "{{.ImageName}}", l.Container("head")).Text()
	l.Down(t)
	const osuRan = `(?s)# OSU MPI Bandwidth Test.*\n4194304 +\d+\.\d\d`

	t.Run("Dockerfile", func(t *testing.T) {
		const image = "localhost/hpcsetup-export-test"
		Run(t, "export", l.Profile(), "--format", "dockerfile", "--base-image", base, "-o", l.Path("Dockerfile")).Exits(0)
		limits := []string{"--network", "host", "--ulimit", "nofile=16384:16384", "--ulimit", "nproc=16384:16384"}
		podman := func(verb string, args ...string) Result {
			return AsRoot(t, "podman", append(append([]string{"--runtime", "runc", verb}, limits...), args...)...)
		}
		podman("build", "--layers=false", "--tag", image, l.Dir).Exits(0)
		t.Cleanup(func() { AsRoot(t, "podman", "rmi", image) })
		assert.Regexp(t, osuRan, podman("run", "--rm", "--shm-size", "512m", image).Text())
		assert.Contains(t, podman("run", "--rm", "--entrypoint", "mpicc", image, "-show").Text(), "/opt/hpcsetup/mvapich/4.1/include")
	})

	// Apptainer is for ordinary users, so root lends the job to one.
	t.Run("Apptainer", func(t *testing.T) {
		dir, err := os.MkdirTemp("", "apptainer-")
		require.NoError(t, err)
		t.Cleanup(func() { AsRoot(t, "rm", "-rf", dir) })
		AsRoot(t, "podman", "save", "--format", "oci-archive", "--output", dir+"/base.tar", base).Exits(0)
		Run(t, "export", l.Profile(), "--format", "apptainer", "--base-image", "oci-archive:"+dir+"/base.tar", "-o", dir+"/stack.def").Exits(0)
		command := []string{"env", "-C", dir, "HOME=" + dir, "PATH=" + filepath.Dir(Exec(t, "which", "apptainer").Text()) + ":/usr/bin:/bin:/usr/sbin", "apptainer"}
		if os.Geteuid() == 0 {
			user := "hpcsetup-" + strings.TrimPrefix(filepath.Base(dir), "apptainer-")
			Exec(t, "useradd", "--no-create-home", "--home-dir", dir, user).Exits(0)
			t.Cleanup(func() { Exec(t, "userdel", user) })
			Exec(t, "chown", "-R", user, dir).Exits(0)
			command = append([]string{"runuser", "-u", user, "--"}, command...)
		}
		Exec(t, command[0], append(command[1:], "build", "stack.sif", "stack.def")...).Exits(0)
		assert.Regexp(t, osuRan, Exec(t, command[0], append(command[1:], "run", "--unsquash", "stack.sif")...).Text())
	})
}
