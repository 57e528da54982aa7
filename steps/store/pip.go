package store

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

// solvePip asks the workstation's pip, which knows the site's index, for the wheels that suit the nodes.
func solvePip(ctx context.Context, request steps.Request) ([]profiles.Download, error) {
	args := []string{
		"-m", "pip", "install", "--dry-run", "--quiet", "--report", "-", "--ignore-installed", "--disable-pip-version-check", "--retries", "1",
		"--only-binary", ":all:", "--target", os.TempDir(), "--implementation", "cp", "--python-version", request.Python,
	}
	// The oldest tag comes first, as an old node's pip knows no other.
	args = append(args, "--platform", "manylinux1_"+request.Arch, "--platform", "manylinux2014_"+request.Arch)
	for minor, _ := strconv.Atoi(strings.TrimPrefix(request.Glibc, "2.")); minor >= 17; minor-- {
		args = append(args, "--platform", fmt.Sprintf("manylinux_2_%d_%s", minor, request.Arch))
	}
	output, err := shell.Output(exec.CommandContext(ctx, "python3", append(args, request.Specs...)...))
	if err != nil {
		return nil, fmt.Errorf("pip cannot solve %s: %w; this workstation needs pip 22.2 or later and its index, and each package a wheel", request, err)
	}
	var report struct {
		Install []struct {
			Download struct {
				URL     string
				Archive struct{ Hash string } `json:"archive_info"`
			} `json:"download_info"`
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, fmt.Errorf("pip's report: %w", err)
	}
	var files []profiles.Download
	for _, wheel := range report.Install {
		name, _ := url.PathUnescape(path.Base(wheel.Download.URL))
		file := profiles.Download{Name: name, URL: Redacted(wheel.Download.URL), SHA256: strings.TrimPrefix(wheel.Download.Archive.Hash, "sha256=")}
		if !file.Valid() {
			return nil, fmt.Errorf("pip's index publishes no SHA-256 for %q; use one that does", name)
		}
		files = append(files, file)
	}
	return files, nil
}
