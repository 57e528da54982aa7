package shell

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"
)

// Output runs a program on the workstation. If that fails, the error is what it complained of.
func Output(cmd *exec.Cmd) ([]byte, error) {
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(cmp.Or(Complaint(exit.Stderr), exit.Error()))
	}
	return output, err
}

// Complaint is the last three lines of a program's errors, as one.
func Complaint(stderr []byte) string {
	lines := strings.FieldsFunc(string(stderr), func(r rune) bool { return r == '\n' || r == '\r' })
	return Text(strings.Join(lines[max(0, len(lines)-3):], "; "))
}
