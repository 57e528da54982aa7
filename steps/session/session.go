// Package session runs scripts on a node as the user that MPI runs as.
package session

import (
	"context"
	"errors"
	"strings"

	"github.com/hpcsetup/hpcsetup/remote"
	"github.com/hpcsetup/hpcsetup/remote/shell"
	"github.com/hpcsetup/hpcsetup/steps"
)

// Session is a user on a node.
type Session struct {
	Conn *remote.Conn
	User string
}

// script starts in the user's home, with the limits of a login.
func (s Session) script(body string) string {
	if s.Conn.Unprivileged() {
		return "cd\n" + body
	}
	return steps.NodeLibrary + shell.Line("in_session", s.User, body)
}

// Stream runs a script whose processes end when ctx does, and hands on each line.
func (s Session) Stream(ctx context.Context, script string, line func(string)) error {
	return s.Conn.Run(ctx, remote.Command{Script: s.script("exec 2>&1\n" + script), Tethered: true, Line: line})
}

// Output runs a script that ends by itself. What it prints is untrusted.
func (s Session) Output(ctx context.Context, script string) (string, error) {
	output, err := s.Conn.Output(ctx, s.script(script))
	if _, reason, failed := strings.Cut(output, steps.MarkFail); failed && err != nil {
		return "", errors.New(shell.Text(reason))
	}
	return output, err
}

// Marks holds the lines of the form "::KEY VALUE" that a script printed, among whatever else a site's start-up files say.
type Marks map[string][]string

// Ask runs a script for its marks.
func (s Session) Ask(ctx context.Context, script string) (Marks, error) {
	output, err := s.Output(ctx, script)
	return Read(output), err
}

// Read finds the marks in a script's output.
func Read(output string) Marks {
	marks := Marks{}
	for line := range strings.Lines(output) {
		if mark, ok := strings.CutPrefix(shell.Text(line), "::"); ok {
			key, value, _ := strings.Cut(mark, " ")
			marks[key] = append(marks[key], strings.TrimSpace(value))
		}
	}
	return marks
}

// First is the first value of a key, or nothing.
func (m Marks) First(key string) string { return append(m[key], "")[0] }
