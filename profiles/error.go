package profiles

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// Error is a fault in a profile or a lock, which only editing the file can mend.
type Error struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	switch {
	case e.Line > 0:
		return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
	case e.File != "":
		return e.File + ": " + e.Message
	}
	return e.Message
}

// Errorf reports a fault at the value of a dotted key, such as stack.mpi, or as near to it as the file goes.
func (p *Profile) Errorf(key, format string, args ...any) error {
	err := &Error{File: p.File, Message: key + ": " + fmt.Sprintf(format, args...)}
	node := p.source
	for name := range strings.SplitSeq(key, ".") {
		if _, node = entry(node, name); node != nil {
			err.Line, err.Column = node.Line, node.Column
		}
	}
	return err
}

// entry finds a key and its value in a mapping.
func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// Nearest returns the candidate that takes the fewest edits to reach from word; the first wins a tie.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word[:min(len(word), 100)])
	nearest, least := "", 0
	for _, candidate := range candidates {
		if edits := levenshtein.ComputeDistance(word, candidate); nearest == "" || edits < least {
			nearest, least = candidate, edits
		}
	}
	return nearest
}

// TooNew refuses what a later hpcsetup wrote.
func TooNew(file string, version, known int) *Error {
	return &Error{File: file, Message: fmt.Sprintf("format version %d is newer than this hpcsetup, which reads %d; upgrade hpcsetup", version, known)}
}
