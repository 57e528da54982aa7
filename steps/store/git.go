package store

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

func git(ctx context.Context, args ...string) error {
	// The operator's own settings must not change the archive's bytes.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.autocrlf=false", "-c", "tar.umask=022"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0")
	_, err := shell.Output(cmd)
	return err
}

// openGit returns a tar file of URL#REVISION. git itself checks a commit against its id.
func openGit(ctx context.Context, location string) (io.ReadCloser, error) {
	url, revision, _ := strings.Cut(location, "#")
	dir, err := os.MkdirTemp("", "hpcsetup-git-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	archive := filepath.Join(dir, "source.tar")
	for _, args := range [][]string{
		{"init", "--bare"},
		{"fetch", "--quiet", "--depth=1", "--", url, revision},
		{"archive", "--prefix=source/", "--output", archive, "FETCH_HEAD^{commit}"},
	} {
		if err := git(ctx, append([]string{"--git-dir", dir}, args...)...); err != nil {
			return nil, err
		}
	}
	return os.Open(archive)
}
