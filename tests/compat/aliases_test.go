package compat

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/ijfw/ijfw-wasm/bench"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
)

// probeAliases records the public types that are aliases of internal ones.
// apidiff knows such a type only by its internal name: it objects when that
// changes, which no caller sees, and misses the loss of a field or a method.
// Unlike the other probes, this one examines the checkout and not a binary.
func probeAliases(s *subject) {
	s.members("bench.Config", reflect.TypeFor[bench.Config]())
	s.members("bench.Result", reflect.TypeFor[bench.Result]())
	s.members("wasm.Hide", reflect.TypeFor[wasm.Hide]())
	s.fact("wasm.ParseHide is %s", signature(reflect.TypeOf(wasm.ParseHide), 0))
}

// members records the exported fields and methods of an internal type.
func (s *subject) members(path string, t reflect.Type) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if !isInternal(t) {
		return
	}
	for method := range reflect.PointerTo(t).Methods() {
		s.fact("%s.%s is %s", path, method.Name, signature(method.Type, 1))
	}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if field.IsExported() {
				s.fact("%s.%s is %s", path, field.Name, spell(field.Type))
				s.members(path+"."+field.Name, field.Type)
			}
		}
	}
}

// signature spells a function's type from its parameter at index first.
func signature(t reflect.Type, first int) string {
	var in, out []string
	for i := first; i < t.NumIn(); i++ {
		in = append(in, spell(t.In(i)))
	}
	for result := range t.Outs() {
		out = append(out, spell(result))
	}
	return "func(" + strings.Join(in, ", ") + ") (" + strings.Join(out, ", ") + ")"
}

// spell names a type, with an internal one shown only as its kind.
func spell(t reflect.Type) string {
	switch {
	case isInternal(t):
		return "internal " + t.Kind().String()
	case t.Name() != "":
		return t.String()
	case t.Kind() == reflect.Pointer:
		return "*" + spell(t.Elem())
	case t.Kind() == reflect.Slice:
		return "[]" + spell(t.Elem())
	case t.Kind() == reflect.Func:
		return signature(t, 0)
	}
	return t.String()
}

var internalPath = regexp.MustCompile(`/internal(/|$)`)

func isInternal(t reflect.Type) bool { return internalPath.MatchString(t.PkgPath()) }
