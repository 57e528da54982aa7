package catalog

import (
	"reflect"
	"regexp"
)

// With returns the entry with an addition, whose lists go after its own.
func (e Entry) With(addition Entry) Entry { return overlay(e, addition, true) }

// overlay returns base with the keys that top sets. It changes neither.
func overlay[T any](base, top T, appending bool) T {
	result := reflect.ValueOf(&base).Elem()
	for field, value := range reflect.ValueOf(top).Fields() {
		if value.IsZero() {
			continue
		}
		switch old := result.Field(field.Index[0]); {
		case value.Kind() == reflect.Map:
			both := reflect.MakeMap(field.Type)
			for _, side := range []reflect.Value{old, value} {
				for key, item := range side.Seq2() {
					both.SetMapIndex(key, item)
				}
			}
			old.Set(both)
		case value.Kind() == reflect.Slice && appending:
			old.Set(reflect.AppendSlice(old.Slice3(0, old.Len(), old.Len()), value))
		default:
			old.Set(value)
		}
	}
	return base
}

// Placeholder is a name in braces, unless a $ makes it the shell's.
var Placeholder = regexp.MustCompile(`\$?\{[a-z][a-z0-9_.-]*\}`)

// Fill returns a copy of a value with the placeholders in all its strings replaced. Unknown ones stay.
func Fill[T any](value T, known map[string]string) T {
	return fill(reflect.ValueOf(value), func(placeholder string) string {
		if text, ok := known[placeholder[1:len(placeholder)-1]]; ok {
			return text
		}
		return placeholder
	}).Interface().(T)
}

func fill(value reflect.Value, replace func(string) string) reflect.Value {
	if value.IsZero() {
		return value
	}
	filled := reflect.New(value.Type()).Elem()
	switch value.Kind() {
	case reflect.String:
		filled.SetString(Placeholder.ReplaceAllStringFunc(value.String(), replace))
	case reflect.Slice:
		for _, item := range value.Seq2() {
			filled = reflect.Append(filled, fill(item, replace))
		}
	case reflect.Map:
		filled = reflect.MakeMap(value.Type())
		for key, item := range value.Seq2() {
			filled.SetMapIndex(key, fill(item, replace))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			filled.Field(i).Set(fill(value.Field(i), replace))
		}
	default:
		return value
	}
	return filled
}
