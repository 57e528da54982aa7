package steps

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Variable is one thing that using a component does to the environment.
type Variable struct {
	Name, Value string
	Prepend     bool
}

func (p part) home() string { return cmp.Or(p.Home, p.dir) }

func (p part) module() string {
	if len(p.Env)+len(p.Paths)+len(p.Vars) == 0 || p.Site {
		return ""
	}
	return cmp.Or(p.Module, p.Name+"/"+p.release)
}

func variables(parts ...part) (all []Variable) {
	add := func(values map[string]string, prepend bool) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if v := (Variable{name, values[name], prepend}); !slices.Contains(all, v) {
				all = append(all, v)
			}
		}
	}
	for _, p := range parts {
		add(p.Env, false)
		add(p.Paths, true)
	}
	return all
}

// exports is the shell that does what loading the components' modules does.
func exports(parts ...part) string {
	var script strings.Builder
	for _, p := range parts {
		if p.Vars != "" {
			script.WriteString(functions("vars") + shell.Line("take_vars", p.Vars))
		}
		for _, v := range variables(p) {
			value := shell.Quote(v.Value)
			if v.Prepend {
				value += fmt.Sprintf(`"${%[1]s:+:$%[1]s}"`, v.Name)
			}
			fmt.Fprintf(&script, "export %s=%s\n", v.Name, value)
		}
	}
	return script.String()
}

// environment is the shell that does what loading one component's module does.
func (t Target) environment(p part) string {
	return exports(slices.Concat(t.related(p), t.guests(p), []part{p})...)
}

// Environment returns the whole stack's, as shell and as far as it is known without running a vendor's script.
func (t Target) Environment() (script string, known []Variable) {
	return exports(t.parts...), variables(t.parts...)
}

// modulefile is in Tcl, which both Environment Modules and Lmod read.
func (t Target) modulefile(p part) []Step {
	if p.module() == "" {
		return nil
	}
	text := []string{"#%Module", "# " + managedNote, fmt.Sprintf("module-whatis {%s from %s}", t.contents(p), p.From), "conflict " + path.Dir(p.module())}
	for _, other := range t.related(p) {
		if other.module() != "" {
			text = append(text, "module load "+other.module())
		}
	}
	for _, v := range variables(append(t.guests(p), p)...) {
		verb := "setenv"
		if v.Prepend {
			verb = "prepend-path"
		}
		text = append(text, fmt.Sprintf("%s %s {%s}", verb, v.Name, v.Value))
	}
	file := File{t.modulePath(p), lines(text...)}
	step := Step{
		Name: p.Component + " module", Title: "write the module " + p.module(), Needs: append(stepsOf(append(t.related(p), p)...), stepModules),
		Want: file, Requires: shell.Line("require_ours", file.Path),
	}
	if p.Vars != "" {
		generate := functions("vars") + shell.Line("generate_module", file.text, p.Vars)
		step.Title += ", from the vendor's script"
		step.Want = Script{Test: generate + shell.Line("check_generated", file.Path), Do: generate + shell.Line("put_generated", file.Path)}
	}
	// The module command would otherwise take the highest version for the default, the moment that it is there.
	step.Want = Script{Test: step.Want.Check(), Do: shell.Line("keep_default", file.Path) + step.Want.Apply()}
	if t.sharesPrefix() && strings.HasPrefix(file.Path, t.Profile.Prefix()+"/") {
		step = byHead(step, step.Want.Check(), file.Path, "")
	}
	return []Step{step}
}

func (t Target) modulePath(p part) string {
	dir := t.Stack.ModuleDir
	if t.node.Tools["lmod"] != "" {
		dir = t.Stack.LmodDir
	}
	return path.Join(cmp.Or(t.Profile.Paths.Modules, dir), p.module())
}

// Defaults is the step that has each module's bare name load the stack's version.
func (t Target) Defaults() Step {
	var want Script
	for _, p := range t.parts {
		if p.module() != "" && t.gets(p) {
			want.Test += shell.Line("check_default", t.modulePath(p))
			want.Do += shell.Line("put_default", t.modulePath(p))
		}
	}
	return Step{Name: "default modules", Want: want}
}
