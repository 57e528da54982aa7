package steps

import (
	"fmt"
	"path/filepath"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// scripts runs each of the site's once for each text that it has, and again whenever its own check fails.
func scripts(when string, all []profiles.Script, needs []string) (steps []Step) {
	for i, script := range all {
		id := when + " " + Digest(script.Text)[:16]
		want := Script{Test: shell.Line("check_noted script", id), Do: shell.Line("run_script", id, script.Text)}
		if script.Check != "" {
			want.Test += shell.Line("check_effect", script.Check)
		}
		name := filepath.Base(script.Run)
		steps = append(steps, Step{Name: fmt.Sprintf("%s script %d", when, i+1), Title: "run " + name + " as root", Needs: needs, Want: want})
	}
	return steps
}
