package jsonvalue

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Argument decodes the arguments of a call as one T. No argument stands for an
// empty object. Errors are worded for the script's author, who does not see T.
func Argument[T any](args []json.RawMessage) (value T, err error) {
	t := reflect.TypeFor[T]()
	switch kind := pointee(t).Kind(); {
	case len(args) > 1:
		return value, fmt.Errorf("takes one argument, %s, but got %d", describe(t), len(args))
	case len(args) == 1:
	case !decodesItself(pointee(t)) && (kind == reflect.Struct || kind == reflect.Map):
		args = []json.RawMessage{json.RawMessage("{}")}
	case t.Kind() == reflect.Pointer || kind == reflect.Interface:
		return value, nil
	default:
		return value, fmt.Errorf("takes one argument, %s, but got none", describe(t))
	}
	var plain any
	if err := decode(args[0], &plain); err != nil {
		return value, err
	}
	if err := (checker{}).check(plain, t); err != nil {
		return value, err
	}
	err = decode(args[0], &value)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		got := strings.NewReplacer("bool", "a boolean", "number ", "", "number", "a number", "string", "a string",
			"array", "a list", "object", "an object").Replace(wrong.Value)
		return value, &mismatch{withoutEmbedded(wrong.Field, plain), fmt.Sprintf("must be %s, not %.40s", describe(wrong.Type), got)}
	}
	return value, err
}

// Decode is [Argument] for a script's value.
func Decode[T any](text json.RawMessage) (T, error) {
	value, err := Argument[T]([]json.RawMessage{text})
	if whole, ok := errors.AsType[*mismatch](err); ok && whole.path == "" {
		err = errors.New("the value " + whole.problem)
	}
	return value, err
}

// withoutEmbedded drops from encoding/json's path the names of embedded structs, which are no keys of plain.
func withoutEmbedded(path string, plain any) string {
	steps := slices.DeleteFunc(strings.Split(path, "."), func(step string) bool { return !hasKey(plain, step) })
	return strings.Join(steps, ".")
}

func hasKey(plain any, name string) bool {
	switch plain := plain.(type) {
	case []any:
		return slices.ContainsFunc(plain, func(item any) bool { return hasKey(item, name) })
	case map[string]any:
		for key, item := range plain {
			if strings.EqualFold(key, name) || hasKey(item, name) {
				return true
			}
		}
	}
	return false
}

func decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// mismatch is a part of the argument that does not fit its Go type.
type mismatch struct{ path, problem string }

func (m *mismatch) Error() string {
	if m.path == "" {
		return "the argument " + m.problem
	}
	return fmt.Sprintf("%.200q %s", strings.TrimPrefix(m.path, "."), m.problem)
}

func (m *mismatch) below(step string) *mismatch {
	m.path = step + m.path
	return m
}

// checker finds what encoding/json would let pass: null for a type that has no
// nil, and a list of the wrong length for an array. It also explains an unknown field, and
// remembers the fields of each struct.
type checker map[reflect.Type][]reflect.StructField

func (c checker) check(plain any, t reflect.Type) *mismatch {
	if plain == nil {
		if slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice}, t.Kind()) || implements[json.Unmarshaler](t) {
			return nil
		}
		return &mismatch{problem: "must be " + describe(t) + ", not null"}
	}
	t = pointee(t)
	switch plain := plain.(type) {
	case []any:
		if (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && !decodesItself(t) {
			return c.checkList(plain, t)
		}
	case map[string]any:
		if (t.Kind() == reflect.Map || t.Kind() == reflect.Struct) && !decodesItself(t) {
			return c.checkObject(plain, t)
		}
	}
	return nil
}

func (c checker) checkList(list []any, t reflect.Type) *mismatch {
	if t.Kind() == reflect.Array && t.Len() != len(list) {
		return &mismatch{problem: fmt.Sprintf("must have %d items, not %d", t.Len(), len(list))}
	}
	for i, item := range list {
		if m := c.check(item, t.Elem()); m != nil {
			return m.below(fmt.Sprintf("[%d]", i))
		}
	}
	return nil
}

func (c checker) checkObject(object map[string]any, t reflect.Type) *mismatch {
	if _, known := c[t]; !known && t.Kind() == reflect.Struct {
		c[t] = fields(t)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var want reflect.Type
		if t.Kind() == reflect.Map {
			want = t.Elem()
		} else if want = fieldType(c[t], key); want == nil {
			return &mismatch{key, "is not a field; " + listFields(c[t])}
		}
		if m := c.check(object[key], want); m != nil {
			return m.below("." + key)
		}
	}
	return nil
}

func fieldType(list []reflect.StructField, key string) reflect.Type {
	i := slices.IndexFunc(list, func(f reflect.StructField) bool { return f.Name == key })
	if i < 0 {
		i = slices.IndexFunc(list, func(f reflect.StructField) bool { return strings.EqualFold(f.Name, key) })
	}
	if i < 0 {
		return nil
	}
	return list[i].Type
}

func listFields(list []reflect.StructField) string {
	if len(list) == 0 {
		return "there are none"
	}
	return "the fields are " + fieldNames(list)
}

func fieldNames(list []reflect.StructField) string {
	names := make([]string, len(list))
	for i, f := range list {
		names[i] = f.Name
	}
	return strings.Join(names, ", ")
}

func decodesItself(t reflect.Type) bool {
	return implements[json.Unmarshaler](t) || implements[encoding.TextUnmarshaler](t)
}

// describe names a type by the JSON that it takes.
func describe(t reflect.Type) string {
	t = pointee(t)
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String || implements[encoding.TextUnmarshaler](t):
		return "a string"
	case decodesItself(t):
	case t.Kind() == reflect.Bool:
		return "a boolean"
	case zero.CanInt():
		return fmt.Sprintf("an integer of %d bits", t.Bits())
	case zero.CanUint():
		return fmt.Sprintf("an unsigned integer of %d bits", t.Bits())
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "a string in base 64"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "a list"
	case t.Kind() == reflect.Struct:
		return "an object {" + fieldNames(fields(t)) + "}"
	case t.Kind() == reflect.Map:
		return "an object"
	}
	return "a value"
}
