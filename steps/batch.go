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
	// MarkWait precedes what a job is waiting for.
	MarkWait = "::wait "
	// MarkCause precedes a reason that explains any before it.
	MarkCause = "::cause "
)

// Batch is the steps that run as one job on a node, once it holds the artifact.
type Batch struct {
	Steps    []Step
	Artifact *Artifact
	// transaction, if it has an artifact, goes first.
	transaction Transaction
}

// Made returns the artifact that a step installs, unless that is the node's package transaction.
func (s Step) Made() *Artifact {
	switch want := s.Want.(type) {
	case Prefix:
		return want.Artifact
	case Packages:
		return want.Built
	}
	return nil
}

// Batches orders the steps that a node lacks. First come those that wait for no artifact, which also let artifacts
// travel from node to node; then one package transaction; then each artifact with what follows it; then, alone, sshd;
// and last a reboot with all that follows it.
func Batches(todo []Step, transaction Transaction) []Batch {
	batches := []Batch{{}, {Artifact: transaction.Artifact, transaction: transaction}}
	var sshd, reboot Batch
	late := map[string]bool{stepPackages: true}
	for _, step := range todo {
		i := 0
		_, onTrial := step.Want.(SSHD)
		switch _, joins := InTransaction(step); {
		case onTrial:
			sshd.Steps = append(sshd.Steps, step)
			continue
		case step.Name == stepReboot || len(reboot.Steps) > 0 && !joins:
			reboot.Steps = append(reboot.Steps, step)
			continue
		case joins:
			i = 1
		case step.Made() != nil || step.AwaitsHead != nil:
			batches, i = append(batches, Batch{Artifact: step.Made()}), len(batches)
		case slices.ContainsFunc(step.Needs, func(need string) bool { return late[need] }):
			i = len(batches) - 1
		}
		late[step.Name] = i > 0
		batches[i].Steps = append(batches[i].Steps, step)
	}
	return slices.DeleteFunc(append(batches, sshd, reboot), func(b Batch) bool { return len(b.Steps) == 0 })
}

// SSHD returns the change to sshd, if that is what the batch is. A fresh login must follow it.
func (b Batch) SSHD() (SSHD, bool) {
	want, ok := b.Steps[0].Want.(SSHD)
	return want, ok
}

// Reboot returns the reboot that the batch starts with, if it does. Script then is for afterwards.
func (b Batch) Reboot() (Reboot, bool) {
	want, ok := b.Steps[0].Want.(Reboot)
	return want, ok
}

// HasPackages is true of the batch that has the node's package transaction.
func (b Batch) HasPackages() bool {
	return slices.ContainsFunc(b.Steps, func(step Step) bool { _, joins := InTransaction(step); return joins })
}

// Script applies each step and checks it again. It needs the Library, and asks privateKey for the secrets.
func (b Batch) Script(privateKey func(user string) string) string {
	var script strings.Builder
	if b.transaction.Artifact != nil {
		script.WriteString(shell.Line("echo", MarkBegin+stepPackages) + b.transaction.script())
	} else if b.HasPackages() {
		script.WriteString("list_packages\n")
	}
	for _, step := range b.Steps {
		script.WriteString(shell.Line("echo", MarkBegin+step.Name))
		if step.KeyOf != "" {
			script.WriteString(shell.Set("private_key", shell.Quote(privateKey(step.KeyOf))))
		}
		if _, done := step.Want.(Reboot); !done {
			script.WriteString(step.Want.Apply())
		}
		if _, onTrial := step.Want.(SSHD); !onTrial {
			script.WriteString(step.Want.Check() + shell.Line("echo", MarkDone+step.Name))
		}
	}
	return script.String()
}
