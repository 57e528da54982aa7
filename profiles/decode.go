package profiles

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxFileSize is far above any real profile or lock.
const maxFileSize = 10 << 20

// maxValues bounds what a file's aliases can expand to.
const maxValues = 2_000_000

// DecodeFile reads a versioned YAML file into a struct.
// It refuses what the struct has no place for, in the file's words and not in Go's.
func DecodeFile(file string, into any) error {
	text, err := ReadFile(file)
	if err != nil {
		return err
	}
	return Decode(file, text, into)
}

// Decode is DecodeFile for text that has been read.
func Decode(file string, text []byte, into any) error {
	_, err := decodeTree(file, text, into)
	return err
}

// ReadFile reads a file that a person wrote, and refuses one that is too large to be that.
func ReadFile(file string) ([]byte, error) {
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
	return text, nil
}

func decodeTree(file string, text []byte, into any) (*yaml.Node, error) {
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
		return nil, syntaxError(err, text)
	}
	if len(documents) == 0 {
		return nil, &Error{Message: "the file is empty"}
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
			return nil, at(version, "%s", TooNew("", n, Version))
		}
	}
	if fault := new(shape).check(root, reflect.TypeOf(into).Elem(), "the file"); fault != nil {
		return nil, fault
	}
	if err := root.Decode(into); err != nil {
		return nil, syntaxError(err, text)
	}
	return root, nil
}

func at(node *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: node.Line, Column: node.Column, Message: fmt.Sprintf(format, args...)}
}

func syntaxError(err error, text []byte) *Error {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &Error{Message: err.Error()}
	}
	remedy := "check the indentation and quotes on this line"
	switch {
	case load.Stage == yaml.ReaderStage:
		remedy = "save the file as UTF-8"
	case bytes.Contains(text, []byte("\u00a0")):
		remedy = "the file has no-break spaces, as text from a web page does; replace them with plain ones"
	case bytes.Contains(text, []byte("```")):
		remedy = "remove the ``` lines"
	case strings.Contains(load.Message, "expected ','"):
		remedy = `inside [...] or {...}, put host ranges in quotes: ["gpu[01-16]"]`
	case strings.Contains(load.Message, "cannot start any token"), strings.Contains(load.Message, "tab"):
		remedy = "indent with spaces, not tabs, and quote values that start with @ or %"
	}
	return &Error{Line: load.Mark.Line, Column: load.Mark.Column, Message: load.Message + "; " + remedy}
}

// shape counts the values that it has checked.
type shape int

// check compares a value with the type that will receive it. name is the key that it stands under.
func (s *shape) check(node *yaml.Node, t reflect.Type, name string) *Error {
	if *s++; *s > maxValues {
		return at(node, "the file's aliases expand to over %d values; write it with fewer", maxValues)
	}
	if node.Kind == yaml.AliasNode {
		if contains(node.Alias, node) {
			return at(node, "the alias *%s stands within itself", node.Value)
		}
		node = node.Alias
	}
	hasShortForm := reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	if node.ShortTag() == "!!null" || hasShortForm && node.Kind == yaml.ScalarNode {
		return nil
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return s.checkMapping(node, t, name)
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return at(node, "%s takes a list", name)
		}
		for _, item := range node.Content {
			if fault := s.check(item, t.Elem(), "an item of "+name); fault != nil {
				return fault
			}
		}
	default:
		if node.Kind != yaml.ScalarNode || t.Kind() != reflect.String && node.Decode(reflect.New(t).Interface()) != nil {
			expected := map[reflect.Kind]string{reflect.String: "a single value", reflect.Pointer: "true or false", reflect.Bool: "true or false", reflect.Float64: "a number, without quotes or a % sign"}[t.Kind()]
			if expected == "" {
				expected = "a whole number, without quotes"
			}
			return at(node, "%s takes %s", name, expected)
		}
	}
	return nil
}

func (s *shape) checkMapping(node *yaml.Node, t reflect.Type, name string) *Error {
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
			fault = s.check(node.Content[i+1], valueType, key.Value)
		}
		if fault != nil {
			return fault
		}
	}
	return nil
}

func contains(tree, node *yaml.Node) bool {
	return tree == node || slices.ContainsFunc(tree.Content, func(child *yaml.Node) bool { return contains(child, node) })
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
