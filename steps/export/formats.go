package export

import (
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Formats holds the ways to write an export, by name.
var Formats = map[string]func(Export) string{"shell": Export.shell, "dockerfile": Export.dockerfile, "apptainer": Export.apptainer}

const libraryFile = "/usr/local/lib/hpcsetup-library.sh"

func (e Export) heading() string {
	return "# " + strings.Join(e.Stack.Labels(), ", ") + ".\n# Written by `hpcsetup export`; change the profile, and not this file.\n"
}

func (e Export) trust() string {
	if e.TrustDownloads {
		return "yes"
	}
	return "no"
}

func (e Export) shell() string {
	script := "#!/bin/sh\n" + e.heading() + "# Run it as root.\nTRUST_DOWNLOADS=${TRUST_DOWNLOADS-" + e.trust() + "}\n" + e.library()
	for _, stage := range e.stages() {
		script += "\n# " + stage.title + "\n" + stage.script
	}
	return script
}

func (e Export) dockerfile() string {
	text := e.heading() + "FROM " + e.Image + "\nARG TRUST_DOWNLOADS=" + e.trust() + "\nRUN " + e.writeLibrary()
	for _, stage := range e.containerStages() {
		text += "\n# " + stage.title + "\nRUN " + run(stage)
	}
	text += "\n"
	// These also serve `exec`, and a derived image's RUN, which the entry point does not.
	_, variables := e.Environment()
	for _, v := range variables {
		value := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`).Replace(v.Value)
		if v.Prepend {
			value += fmt.Sprintf("${%[1]s:+:$%[1]s}", v.Name)
		}
		text += fmt.Sprintf("ENV %s=\"%s\"\n", v.Name, value)
	}
	if e.servesSSH() {
		text += "EXPOSE 22\n"
	}
	return text + fmt.Sprintf("ENTRYPOINT [%q]\n", startFile)
}

func (e Export) apptainer() string {
	bootstrap, image := "docker", e.Image
	for _, agent := range []string{"oci-archive", "docker-archive", "docker-daemon", "localimage", "oras", "library"} {
		if rest, ok := strings.CutPrefix(e.Image, agent+":"); ok {
			bootstrap, image = agent, strings.TrimPrefix(rest, "//")
		}
	}
	text := fmt.Sprintf("%sBootstrap: %s\nFrom: %s\n\n%%arguments\nTRUST_DOWNLOADS=%s\n\n%%post\nexport TRUST_DOWNLOADS={{ TRUST_DOWNLOADS }}\n%s",
		e.heading(), bootstrap, image, e.trust(), e.writeLibrary())
	for _, stage := range e.containerStages() {
		text += "\n# " + stage.title + "\n" + run(stage)
	}
	return text + "\n%environment\n. " + environmentFile + "\n\n%runscript\nexec " + startFile + " \"$@\"\n"
}

func (e Export) writeLibrary() string { return printing(e.library()) + " >" + libraryFile + "\n" }

func run(s stage) string {
	return printing(". "+libraryFile+"\n"+s.script) + " | sh -c 'eval \"$(cat)\"'\n"
}

// printing is one command that prints a text. Its lines are quoted, so that none can read as a comment, a section or a template.
func printing(text string) string {
	command := `printf '%s\n'`
	for line := range strings.Lines(text) {
		command += " \\\n  " + strings.ReplaceAll(shell.Quote(strings.TrimSuffix(line, "\n")), "{{", "{''{")
	}
	return command
}
