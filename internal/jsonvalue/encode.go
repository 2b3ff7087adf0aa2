// Package jsonvalue converts between Go values and the JSON of host functions.
// It is encoding/json, but fails where that would quietly change a value.
package jsonvalue

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("a string is not valid UTF-8; bytes belong in a []byte")

// Encode returns value as compact JSON.
func Encode(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	text := bytes.TrimSpace(b.Bytes())
	// The encoder writes this escape for a bad byte, so most values need no search.
	if !utf8.Valid(text) || bytes.Contains(text, []byte(`\ufffd`)) && hasBadString(reflect.ValueOf(value)) {
		return nil, errNotUTF8
	}
	return text, nil
}

// hasBadString looks where the encoder has looked, and so meets no cycle.
func hasBadString(v reflect.Value) bool {
	if !v.IsValid() || implements[json.Marshaler](v.Type()) || implements[encoding.TextMarshaler](v.Type()) {
		return false
	}
	switch v.Kind() {
	case reflect.String:
		return !utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		return hasBadString(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if hasBadString(v.Index(i)) {
				return true
			}
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			if hasBadString(key) || hasBadString(item) {
				return true
			}
		}
	case reflect.Struct:
		for _, f := range fields(v.Type()) {
			if item, err := v.FieldByIndexErr(f.Index); err == nil && hasBadString(item) {
				return true
			}
		}
	}
	return false
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) || t.Implements(reflect.TypeFor[I]())
}

// fields returns those of a struct that JSON has, each under its name there.
func fields(t reflect.Type) (list []reflect.StructField) {
	var opaque []int // the last embedded field whose own fields are not promoted
	for _, f := range reflect.VisibleFields(t) {
		if opaque != nil && len(f.Index) > len(opaque) && reflect.DeepEqual(f.Index[:len(opaque)], opaque) {
			continue
		}
		tag := f.Tag.Get("json")
		name, _, _ := strings.Cut(tag, ",")
		if f.Anonymous && name == "" && pointee(f.Type).Kind() == reflect.Struct {
			continue
		}
		opaque = f.Index
		if name != "" {
			f.Name = name
		}
		if tag != "-" && (f.IsExported() || f.Anonymous) {
			list = append(list, f)
		}
	}
	return list
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
