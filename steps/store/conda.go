package store

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/adrg/xdg"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/steps"
)

// CanSolveConda reports whether this workstation has micromamba.
func CanSolveConda() bool {
	_, err := exec.LookPath("micromamba")
	return err == nil
}

var channelToken = regexp.MustCompile(`/t/[^/]+`)

// solveConda asks the workstation's micromamba, which knows the site's mirror, for the files that meet a request.
func solveConda(ctx context.Context, request steps.Request) ([]profiles.Download, error) {
	if !CanSolveConda() {
		return nil, fmt.Errorf("solving %s needs micromamba on this workstation; install it, or choose another source", request)
	}
	cmd := exec.CommandContext(ctx, "micromamba", append([]string{
		"create", "--dry-run", "--json", "--yes", "--root-prefix", filepath.Join(xdg.CacheHome, "hpcsetup", "conda"), "--name", "solve",
		"--override-channels", "--channel", "conda-forge", "--platform", request.Platform,
	}, request.Specs...)...)
	// The answer must suit the nodes, whatever this machine's C library, GPU and processor are.
	cmd.Env = append(os.Environ(), "CONDA_OVERRIDE_GLIBC="+request.Glibc, "CONDA_OVERRIDE_CUDA=", "CONDA_OVERRIDE_LINUX=3.10",
		"CONDA_OVERRIDE_ARCHSPEC="+request.Arch)
	output, runErr := cmd.Output()
	var answer struct {
		Actions struct {
			// LINK is everything, in the order to install it; FETCH leaves out what is cached.
			Link []struct {
				Fn, URL, SHA256 string
				Size            int64
			}
		}
		Log []struct{ Level, Message string } `json:"log_history"`
	}
	_ = json.Unmarshal(output, &answer) // no files is the error
	var files []profiles.Download
	for _, link := range answer.Actions.Link {
		file := profiles.Download{Name: link.Fn, URL: channelToken.ReplaceAllString(Redacted(link.URL), ""), SHA256: link.SHA256, Size: link.Size}
		if !file.Valid() {
			return nil, fmt.Errorf("conda-forge publishes no SHA-256 for %q; choose another version", link.Fn)
		}
		files = append(files, file)
	}
	if runErr == nil && len(files) > 0 {
		return files, nil
	}
	cause := fmt.Sprint(runErr)
	for _, entry := range answer.Log {
		if entry.Level == "error" || entry.Level == "critical" {
			cause = strings.Join(strings.Fields(entry.Message), " ")
			break
		}
	}
	return nil, fmt.Errorf("micromamba cannot solve %s: %s; check that this workstation reaches conda-forge, or choose another version", request, cause)
}
