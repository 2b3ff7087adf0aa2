package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
)

const maxFunctionName = 64

// PythonKeywords has each of them between spaces.
const PythonKeywords = ` False None True and as assert async await break class continue def del elif else except` +
	` finally for from global if import in is lambda nonlocal not or pass raise return try while with yield `

// reservedNames cannot follow "host." in both languages: Python's keywords, the
// exception's class, and what JavaScript looks up on any object.
const reservedNames = PythonKeywords + `HostError constructor then toJSON toString valueOf `

// Functions checks the host functions of a request, and returns a copy.
func Functions(functions map[string]engine.Function) (map[string]engine.Function, error) {
	if len(functions) == 0 {
		return nil, nil
	}
	return checked(functions, func(f engine.Function) string { return when(f == nil, "is nil: give it a body, or leave it out") })
}

// Tools checks the tools of a request, beside its functions, and returns a copy.
func Tools(tools map[string]engine.Tool, functions map[string]engine.Function) (map[string]engine.Tool, error) {
	if len(tools) == 0 {
		return nil, nil
	}
	for name := range functions {
		if _, both := tools[name]; both {
			return nil, badRequest("%q names both a tool and a host function: choose another for one", name)
		}
	}
	isSchema := func(text []byte) bool { return len(text) == 0 || json.Valid(text) }
	return checked(tools, func(t engine.Tool) string {
		return cmp.Or(
			when(t.Call == nil, "has no Call: give it one, or leave it out"),
			when(t.Wait < 0 || t.Wait > 24*time.Hour, "has a wait that is negative or longer than a day"),
			when(len(t.Description)+len(t.InputSchema)+len(t.OutputSchema) > maxToolText, "has more than 256 KiB of description and schemas"),
			when(!isSchema(t.InputSchema) || !isSchema(t.OutputSchema), "has a schema that is not JSON"))
	})
}

func when(faulty bool, fault string) string {
	if !faulty {
		return ""
	}
	return fault
}

func checked[T any](byName map[string]T, fault func(T) string) (map[string]T, error) {
	if len(byName) > maxFunctions {
		return nil, badRequest("the run has %d host functions, and %d is the most: let one serve several purposes", len(byName), maxFunctions)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		switch fault := fault(byName[name]); {
		case !isFunctionName(name):
			return nil, badRequest("%.80q cannot name a host function: use an ASCII letter, then up to %d letters, digits and underscores",
				name, maxFunctionName-1)
		case strings.Contains(reservedNames, " "+name+" "):
			return nil, badRequest("%q cannot name a host function, since Python or JavaScript gives it a meaning: choose another", name)
		case fault != "":
			return nil, badRequest("the host function %q %s", name, fault)
		}
	}
	return maps.Clone(byName), nil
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
