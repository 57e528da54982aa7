package steps

import (
	"slices"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Marks that a batch's script prints before a step's name.
const (
	MarkBegin = "::begin "
	MarkDone  = "::done "
	// MarkPercent precedes the package manager's progress, and MarkFail the reason for a failure.
	MarkPercent = "::percent "
	MarkFail    = "::fail "
)

// Batch is the steps that run as one job on a node, once it holds the artifact.
type Batch struct {
	Steps    []Step
	Artifact *Artifact
	// transaction names the packages that are installed first.
	transaction []string
}

// Batches orders the steps that a node lacks. First come those that wait for no artifact, which also let artifacts
// travel from node to node; then one package transaction; then each prefix with what follows it; and last, alone, sshd.
func Batches(todo []Step, transaction Transaction) []Batch {
	batches := []Batch{{}, {Artifact: transaction.Artifact, transaction: transaction.Names}}
	var sshd Batch
	late := map[string]bool{}
	for _, step := range todo {
		i := 0
		switch want := step.Want.(type) {
		case SSHD:
			sshd.Steps = append(sshd.Steps, step)
			continue
		case Packages:
			i = 1
		case Prefix:
			batches, i = append(batches, Batch{Artifact: want.Artifact}), len(batches)
		default:
			if slices.ContainsFunc(step.Needs, func(need string) bool { return late[need] }) {
				i = len(batches) - 1
			}
		}
		late[step.Name] = i > 0
		batches[i].Steps = append(batches[i].Steps, step)
	}
	return slices.DeleteFunc(append(batches, sshd), func(b Batch) bool { return len(b.Steps) == 0 })
}

// SSHD returns the change to sshd, if that is what the batch is. A fresh login must follow it.
func (b Batch) SSHD() (SSHD, bool) {
	want, ok := b.Steps[0].Want.(SSHD)
	return want, ok
}

// Script applies each step and checks it again. It needs the Library, and asks privateKey for the secrets.
func (b Batch) Script(privateKey func(user string) string) string {
	var script strings.Builder
	if b.transaction != nil {
		script.WriteString(shell.Line("echo", MarkBegin+"packages") + shell.Line("install_packages", append([]string{b.Artifact.Path()}, b.transaction...)...))
	}
	if slices.ContainsFunc(b.Steps, IsPackages) {
		script.WriteString("list_packages\n")
	}
	for _, step := range b.Steps {
		script.WriteString(shell.Line("echo", MarkBegin+step.Name))
		if step.KeyOf != "" {
			script.WriteString(shell.Set("private_key", shell.Quote(privateKey(step.KeyOf))))
		}
		script.WriteString(step.Want.Apply())
		if _, onTrial := step.Want.(SSHD); !onTrial {
			script.WriteString(step.Want.Check() + shell.Line("echo", MarkDone+step.Name))
		}
	}
	return script.String()
}

// IsPackages reports whether a step joins the node's package transaction.
func IsPackages(step Step) bool {
	_, ok := step.Want.(Packages)
	return ok
}
