// Package manual writes the references and the profile's schema from the code that they describe.
package manual

import (
	_ "embed"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpcsetup/hpcsetup/profiles"
	"github.com/hpcsetup/hpcsetup/ui/text"
)

//go:embed keys.yaml
var keysText []byte

const generatedNote = "<!-- Written by `make generate`. -->\n"

type schema = map[string]any

// walker goes through the profile's types once, for both the schema and the reference.
type walker struct {
	meanings map[string]string
	// tables holds the keys of the profile, under "", and of each type that has a short form.
	tables map[string]*text.Table
}

func walk() (*walker, schema) {
	w := &walker{tables: map[string]*text.Table{}}
	if err := yaml.Load(keysText, &w.meanings); err != nil {
		panic(err) // it is embedded
	}
	root, _ := w.describe(reflect.TypeFor[profiles.Profile](), "", "")
	return w, root
}

// describe returns a type's schema, and its name for people.
func (w *walker) describe(t reflect.Type, table, prefix string) (schema, string) {
	// YAML reads 12.8 and no as other types, and hpcsetup takes them as they are written.
	scalar := schema{"type": []string{"string", "number", "boolean"}}
	hasShortForm := reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	switch t.Kind() {
	case reflect.Bool, reflect.Pointer:
		return schema{"type": "boolean"}, "switch"
	case reflect.Int:
		return schema{"type": "integer"}, "number"
	case reflect.Float64:
		return schema{"type": "number"}, "number"
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": scalar}, "map"
	case reflect.Slice:
		item, name := w.describe(t.Elem(), table, prefix)
		list := schema{"type": "array", "items": item}
		if hasShortForm {
			return schema{"anyOf": []schema{scalar, list}}, "one or a list"
		}
		return list, "list of " + name
	case reflect.Struct:
		if hasShortForm {
			return schema{"anyOf": []schema{scalar, w.object(t, t.Name(), t.Name()+".")}}, t.Name()
		}
		return w.object(t, table, prefix), ""
	}
	return scalar, "text"
}

func (w *walker) object(t reflect.Type, table, prefix string) schema {
	if w.tables[table] == nil || prefix == table+"." {
		w.tables[table] = &text.Table{Headings: []string{"key", "takes", "is"}}
	}
	properties := schema{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" || name == "-" {
			continue
		}
		property, takes := w.describe(field.Type, table, prefix+name+".")
		if properties[name] = property; takes == "" {
			continue
		}
		if w.meanings[prefix+name] == "" {
			panic(prefix + name + " is not in keys.yaml")
		}
		property["description"] = w.meanings[prefix+name]
		w.tables[table].Add("`"+strings.TrimPrefix(prefix, table+".")+name+"`", takes, w.meanings[prefix+name])
	}
	return schema{"type": []string{"object", "null"}, "properties": properties, "additionalProperties": false}
}

// Schema is the JSON Schema of a profile, for editors.
func Schema() string {
	_, root := walk()
	maps.Copy(root, schema{"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "hpcsetup profile", "type": "object", "required": []string{"version", "nodes"}})
	document, _ := json.MarshalIndent(root, "", " ") // plain data
	return string(document)
}

// ProfileKeys is the reference of every key.
func ProfileKeys() string {
	w, _ := walk()
	page := generatedNote + "# Every key of a profile\n\n[Profile](profile.md) says how they go together.\n"
	for _, name := range slices.Sorted(maps.Keys(w.tables)) {
		if name != "" {
			page += "\n## " + name + "\n"
		}
		page += "\n" + w.tables[name].Markdown()
	}
	return page
}
