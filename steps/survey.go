package steps

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Gap is a step that a node lacks.
type Gap struct {
	Step
	Reason string
}

var checksFile = regexp.MustCompile(`^check_file (/\S+) `)

// Survey is the script that checks all of a node's steps at once. It needs the Library.
func Survey(steps []Step) string {
	var script strings.Builder
	files := []string{"/dev/null"}
	for _, step := range steps {
		if path := checksFile.FindStringSubmatch(step.Want.Check()); path != nil {
			files = append(files, path[1])
		}
	}
	script.WriteString("list_packages\n" + shell.Line("read_files", files...))
	for i, step := range steps {
		script.WriteString(shell.Line("survey", strconv.Itoa(i), step.Want.Check(), step.Requires))
	}
	return script.String()
}

// Todo returns the steps that a node lacks, with those that they undo, in the order of all.
func Todo(all []Step, gaps []Gap) (todo []Step) {
	lacking := map[string]bool{}
	for _, gap := range gaps {
		lacking[gap.Name] = true
		if _, isPackages := gap.Want.(Packages); isPackages {
			lacking[stepPackages] = true
		}
	}
	for _, step := range all {
		if lacking[step.Name] || slices.ContainsFunc(step.RedoAfter, func(name string) bool { return lacking[name] }) {
			todo, lacking[step.Name] = append(todo, step), true
		}
	}
	return todo
}

// ReadSurvey returns the gaps that a survey found. A step that it says nothing of is an error, and never met.
func ReadSurvey(steps []Step, output string) ([]Gap, error) {
	var gaps []Gap
	answers := slices.Collect(strings.Lines(output))
	for i, step := range steps {
		var fields []string
		if i < len(answers) {
			fields = strings.Split(shell.Text(answers[i]), "\t")
		}
		if len(fields) != 3 || fields[0] != strconv.Itoa(i) {
			return nil, fmt.Errorf("the check of %s gave no answer", step.Name)
		}
		if fields[1] != "" {
			step.Blocker = cmp.Or(step.Blocker, fields[2])
			gaps = append(gaps, Gap{Step: step, Reason: fields[1]})
		}
	}
	return gaps, nil
}
