package profiles

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxFileSize is far above any real profile or lock.
const maxFileSize = 10 << 20

// decodeFile reads a versioned YAML file into a struct, and returns its tree.
// It refuses what the struct has no place for, in the file's words and not in Go's.
func decodeFile(file string, into any) (*yaml.Node, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	if len(text) > maxFileSize {
		return nil, &Error{File: file, Message: "the file is over 10 MB; is it the right one?"}
	}
	root, fault := decode(text, into)
	if fault != nil {
		fault.File = file
		return nil, fault
	}
	return root, nil
}

func decode(text []byte, into any) (*yaml.Node, *Error) {
	var documents []yaml.Node
	if err := yaml.Load(text, &documents, yaml.WithAllDocuments()); err != nil {
		return nil, syntaxError(err)
	}
	if len(documents) == 0 {
		return nil, &Error{Message: "the file is empty; it needs version, nodes and stack"}
	}
	for _, extra := range documents[1:] {
		if extra.Content[0].ShortTag() != "!!null" {
			return nil, at(&extra, "a second document starts here; keep one to a file")
		}
	}
	document, root := documents[0], documents[0].Content[0]
	root.HeadComment, root.FootComment = document.HeadComment, document.FootComment
	// A newer file would otherwise be blamed for its new keys.
	if _, version := entry(root, "version"); version != nil {
		if n, _ := strconv.Atoi(version.Value); n > Version {
			return nil, at(version, "format version %d is newer than this hpcsetup, which reads %d; upgrade hpcsetup", n, Version)
		}
	}
	if fault := checkShape(root, reflect.TypeOf(into).Elem(), "the file"); fault != nil {
		return nil, fault
	}
	if err := root.Decode(into); err != nil {
		return nil, syntaxError(err)
	}
	return root, nil
}

func at(node *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: node.Line, Column: node.Column, Message: fmt.Sprintf(format, args...)}
}

func syntaxError(err error) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: err.Error()}
	}
	remedy := "check the indentation and quotes on this line"
	switch {
	case load.Stage == yaml.ReaderStage:
		remedy = "save the file as UTF-8"
	case strings.Contains(load.Message, "expected ','"):
		remedy = `inside [...] or {...}, put host ranges in quotes: ["gpu[01-16]"]`
	case strings.Contains(load.Message, "cannot start any token"), strings.Contains(load.Message, "tab"):
		remedy = "indent with spaces, not tabs, and quote values that start with @ or %"
	}
	return &Error{Line: load.Mark.Line, Column: load.Mark.Column, Message: load.Message + "; " + remedy}
}

// checkShape compares a value with the type that will receive it. name is the key that it stands under.
func checkShape(node *yaml.Node, t reflect.Type, name string) *Error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	hasShortForm := t == reflect.TypeFor[List]() || t == reflect.TypeFor[Component]()
	if node.ShortTag() == "!!null" || hasShortForm && node.Kind == yaml.ScalarNode {
		return nil
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return checkMapping(node, t, name)
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return at(node, "%s takes a list", name)
		}
		for _, item := range node.Content {
			if fault := checkShape(item, t.Elem(), "an item of "+name); fault != nil {
				return fault
			}
		}
	default:
		if node.Kind != yaml.ScalarNode || node.Decode(reflect.New(t).Interface()) != nil {
			expected := map[reflect.Kind]string{reflect.String: "a single value", reflect.Pointer: "true or false"}[t.Kind()]
			if expected == "" {
				expected = "a whole number"
			}
			return at(node, "%s takes %s", name, expected)
		}
	}
	return nil
}

func checkMapping(node *yaml.Node, t reflect.Type, name string) *Error {
	if node.Kind != yaml.MappingNode {
		return at(node, "%s takes lines of the form key: value", name)
	}
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if line, twice := seen[key.Value]; twice {
			return at(key, "%q is already set on line %d; keep one", key.Value, line)
		}
		seen[key.Value] = key.Line
		valueType, fault := typeUnder(t, key)
		if fault == nil {
			fault = checkShape(node.Content[i+1], valueType, key.Value)
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

func typeUnder(t reflect.Type, key *yaml.Node) (reflect.Type, *Error) {
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	var valid []string
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		if name == key.Value {
			return field.Type, nil
		}
		valid = append(valid, name)
	}
	return nil, at(key, "unknown key %q; did you mean %q? (valid here: %s)", key.Value, Nearest(key.Value, valid), strings.Join(valid, ", "))
}
