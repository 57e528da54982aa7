// Package steps turns a resolved stack and a node's facts into steps. It is pure: steps are data, and their shell is text.
package steps

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/profiles/catalog"
	"github.com/hpcsetup/hpcsetup/remote/shell"
)

// Step is one thing that a node should have.
type Step struct {
	// Name identifies it on a node, and Title says what applying it does.
	Name, Title string
	// Needs names the steps that come first. One that the node's plan lacks is already met.
	Needs []string
	// AwaitsHead names steps of the head's that come first, and RedoAfter those of the node's own that undo this one.
	AwaitsHead, RedoAfter []string
	Want                  Want
	// Requires is shell that fails, with a remedy, where the step must not be applied.
	Requires string
	// Blocker is such a remedy, where the facts already show it.
	Blocker string
	// Disrupts is true of a step that users on the node would suffer from. Caveat says what keeps its being met from being ok.
	Disrupts bool
	Caveat   string
	// KeyOf names the user whose private key the step's shell expects in $private_key.
	KeyOf string
}

// Want is a state of a node, in shell.
type Want interface {
	// Check looks at the effect, changes nothing, and fails with the reason if the want is not met.
	Check() string
	Apply() string
}

// Script is a want that no other kind covers.
type Script struct{ Test, Do string }

// Check implements Want.
func (s Script) Check() string { return s.Test }

// Apply implements Want.
func (s Script) Apply() string { return s.Do }

//go:embed sh/*.sh
var embedded embed.FS

// functions returns embedded shell.
func functions(names ...string) (all string) {
	for _, name := range names {
		text, err := embedded.ReadFile("sh/" + name + ".sh")
		if err != nil {
			panic(err) // the names are constants, or a catalog's checked package managers
		}
		all += shell.Bare(string(text))
	}
	return all
}

// Library defines the shell functions that steps call on a system.
func Library(system catalog.System, profile *profiles.Profile) string {
	return NodeLibrary + functions("survey", "names", "services", "scripts", "links", "packages", "prefix", "modules", "sshd", system.Manager) + fmt.Sprintf("lock_wait=%.0f\n", profile.Stack.LockPatience().Seconds())
}

// NodeLibrary is the part of the Library that is the same on every system.
var NodeLibrary = shell.Set("file_functions", shell.Set("block_begin", blockBegin)+shell.Set("block_end", blockEnd)+functions("files")) + "eval \"$file_functions\"\n" + functions("ledger", "mounts", "users")

// Digest identifies a list of inputs.
func Digest(inputs ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(inputs, "\x00")))
	return hex.EncodeToString(sum[:])
}
