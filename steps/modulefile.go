package steps

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles/resolve"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// variable is one thing that using a component does to the environment.
type variable struct {
	name, value string
	prepend     bool
}

// variables include those of a component that lives within this one's prefix.
func (c Cluster) variables(part resolve.Part) []variable {
	var all []variable
	add := func(values map[string]string, prepend bool) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			all = append(all, variable{name, strings.ReplaceAll(values[name], "{prefix}", c.prefix(part)), prepend})
		}
	}
	add(part.Env, false)
	if osu := c.Stack.Parts["osu"]; osu.Within != "" && part.Component == "mpi" {
		add(osu.Paths, true)
	}
	add(part.Paths, true)
	return all
}

// environment is the shell that does what loading the component's module does.
func (c Cluster) environment(part resolve.Part) string {
	var script strings.Builder
	for _, v := range c.variables(part) {
		value := shell.Quote(v.value)
		if v.prepend {
			value += fmt.Sprintf(`"${%[1]s:+:$%[1]s}"`, v.name)
		}
		fmt.Fprintf(&script, "export %s=%s\n", v.name, value)
	}
	return script.String()
}

// modulefile is in Tcl, which both Environment Modules and Lmod read.
func (t target) modulefile(part resolve.Part, against []resolve.Part, after string) Step {
	text := []string{"#%Module", "# " + managedNote, fmt.Sprintf("module-whatis {%s from %s}", part.Label(), part.From), "conflict " + part.Name}
	for _, other := range against {
		if other.Site == "" {
			text = append(text, "module load "+t.module(other))
		}
	}
	for _, v := range t.variables(part) {
		verb := "setenv"
		if v.prepend {
			verb = "prepend-path"
		}
		text = append(text, fmt.Sprintf("%s %s {%s}", verb, v.name, v.value))
	}
	dir := t.Stack.System.ModuleDir
	if t.node.Tools["lmod"] != "" {
		dir = t.Stack.System.LmodDir
	}
	file := path.Join(cmp.Or(t.Profile.Paths.Modules, dir), t.module(part))
	return Step{
		Name: part.Component + " module", Title: "write the module " + t.module(part), Needs: []string{stepModules, after},
		Want: File{file, lines(text...)}, Requires: shell.Line("require_ours", file),
	}
}

func (c Cluster) module(part resolve.Part) string { return part.Name + "/" + c.release(part) }
