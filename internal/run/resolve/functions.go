package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
)

const maxFunctionName = 64

const pythonKeywords = ` False None True and as assert async await break class continue def del elif else except` +
	` finally for from global if import in is lambda nonlocal not or pass raise return try while with yield `

// reservedNames cannot follow "host." in both languages: Python's keywords, the
// exception's class, and what JavaScript looks up on any object.
const reservedNames = pythonKeywords + `HostError constructor then toJSON toString valueOf `

// Functions checks the host functions of a request, and returns a copy.
func Functions(functions map[string]engine.Function) (map[string]engine.Function, error) {
	if len(functions) == 0 {
		return nil, nil
	}
	if len(functions) > maxFunctions {
		return nil, badRequest("the run has %d host functions, and %d is the most: let one serve several purposes", len(functions), maxFunctions)
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		switch {
		case !isFunctionName(name):
			return nil, badRequest("%.80q cannot name a host function: use an ASCII letter, then up to %d letters, digits and underscores",
				name, maxFunctionName-1)
		case strings.Contains(reservedNames, " "+name+" "):
			return nil, badRequest("%q cannot name a host function, since Python or JavaScript gives it a meaning: choose another", name)
		case functions[name] == nil:
			return nil, badRequest("the host function %q is nil: give it a body, or leave it out", name)
		}
	}
	return maps.Clone(functions), nil
}

func isFunctionName(name string) bool {
	for i, c := range name {
		letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		later := '0' <= c && c <= '9' || c == '_'
		if !letter && (i == 0 || !later) {
			return false
		}
	}
	return name != "" && len(name) <= maxFunctionName
}
