// Package export writes a stack's user space as a script or a container's recipe, from the steps that nodes get.
package export

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

//go:embed export.sh
var functions string

// What an export leaves in the machine, beside the stack.
const (
	environmentFile = "/etc/hpcsetup/environment.sh"
	startFile       = "/usr/local/bin/hpcsetup-start"
)

// Export is a stack to be installed where there is a route out and nothing else.
type Export struct {
	steps.Target
	// Image is a container's base.
	Image string
	// TrustDownloads accepts those with no digest, which the build otherwise has to be told to.
	TrustDownloads bool
}

// stage is a piece of the script, which in a Dockerfile is a layer.
type stage struct{ title, script string }

func (e Export) library() string {
	return "set -eu\numask 022\nexport LC_ALL=C\n" + steps.Library(e.Stack.System, e.Profile) + shell.Bare(functions)
}

func (e Export) stages() (stages []stage) {
	all := e.UserSpace()
	var artifacts []*steps.Artifact
	for _, step := range all {
		if step.Made() != nil {
			artifacts = append(artifacts, step.Made())
		}
	}
	if tools, needed := steps.BuildTools(artifacts); needed {
		all = append(all, tools)
	}
	for _, batch := range steps.Batches(all, steps.Transaction{}) {
		var script string
		var titles []string
		for _, step := range batch.Steps {
			titles = append(titles, step.Name)
		}
		if a := batch.Artifact; a != nil {
			script = fetchInputs(a.Files) + shell.Line("make_here", a.Path(), a.Build)
		} else if batch.HasPackages() {
			script = e.packages(batch.Steps)
		}
		stages = append(stages, stage{strings.Join(titles, ", "), script + batch.Script(nil) + "tidy\n"})
	}
	environment, _ := e.Environment()
	return append(stages, stage{"environment", shell.Line("put_file", environmentFile, "644", environment)})
}

// containerStages add what would be wrong on a host: sshd settings that no login has proved, and no host keys.
func (e Export) containerStages() []stage {
	script := e.start()
	if e.servesSSH() {
		script += e.SSHDBlock().Apply()
	}
	stages := e.stages()
	for i := range stages {
		stages[i].script += "rm -f /etc/ssh/ssh_host_*\n"
	}
	return append(stages, stage{"start", script})
}

func (e Export) packages(batch []steps.Step) string {
	// The repositories that need no key fetched come first, since an ended release has curl nowhere else.
	script, keyed := "reset_sources\n", ""
	for _, source := range e.Sources() {
		args := []string{strings.Join(source.Fingerprints, " ")}
		for _, file := range source.KeyFiles {
			args = append(args, asURL(file.URL), file.SHA256)
		}
		if line := source.Script(shell.Line("print_keys", args...)); len(source.KeyFiles) == 0 {
			script += line
		} else {
			keyed += line
		}
	}
	var specs []string
	var files []profiles.Download
	for _, step := range batch {
		if want, joins := steps.InTransaction(step); joins {
			specs, files = append(specs, want.Names...), append(files, want.Files...)
		}
	}
	specs = steps.Requests(specs)
	for _, file := range files {
		specs = append(specs, steps.Cache+"/work/inputs/"+file.Name)
	}
	return script + shell.Line("install_directly", e.Stack.Packages["fetching"]...) + keyed + fetchInputs(files) + shell.Line("install_directly", specs...)
}

func fetchInputs(files []profiles.Download) string {
	script := "open_inputs\n"
	for _, file := range files {
		script += shell.Line("fetch_input", file.Name, asURL(file.URL), file.SHA256)
	}
	return script
}

func asURL(location string) string {
	if filepath.IsAbs(location) {
		return "file://" + location
	}
	return location
}

// start writes what a container runs: the command that it is given, or else sshd if the profile installs and configures one, or else osu_bw.
func (e Export) start() string {
	script := "#!/bin/sh\nset -e\n. " + environmentFile + "\n[ $# = 0 ] || exec \"$@\"\n"
	if benchmark, err := e.Benchmark(); e.servesSSH() {
		// Each container makes host keys of its own, and takes logins by the keys that are mounted into it.
		script += "mkdir -p /run/sshd\nssh-keygen -A\nexec /usr/sbin/sshd -D -e\n"
	} else if err == nil {
		script += fmt.Sprintf("[ -z \"$PMI_RANK$PMIX_RANK\" ] || exec %[2]s\nexport OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\nexec %[1]s -n 2 %[2]s\n",
			shell.Quote(benchmark.Mpiexec), shell.Quote(benchmark.OSUBw))
	} else {
		script += "exec bash\n"
	}
	return shell.Line("put_file", startFile, "755", script)
}

func (e Export) servesSSH() bool {
	return len(e.Profile.SSHD.Keywords()) > 0 && slices.Contains(e.Profile.Stack.Packages, "openssh-server")
}
