package resolve

import (
	"maps"
	"slices"

	"github.com/ijfw/ijfw-wasm/policy"
)

// The caps on a request's lists and strings. They are checked before any work on
// them, which is outside the script's deadline.
const (
	maxArgs      = 100_000
	maxVariables = 10_000
	maxText      = 16 * policy.MiB  // of all arguments, and again of all variables
	maxPaths     = 1024             // of all kinds together
	maxFunctions = 10_000           // and again tools
	maxToolText  = 256 * policy.KiB // the description and schemas of one
	maxOverlap   = 128

	// MaxName caps a path, a file name and a session id, in bytes.
	MaxName = 4096
)

func checkTexts(what string, count, most int, texts ...[]string) error {
	if count > most {
		return badRequest("the run has %d %s, and %d is the most: put the data in a file or on stdin", count, what, most)
	}
	total := 0
	for _, text := range slices.Concat(texts...) {
		total += len(text)
	}
	if total > maxText {
		return badRequest("the %s have more than 16 MiB together: put the data in a file or on stdin", what)
	}
	return nil
}

// Name checks the length of a path or other name.
func Name(what, name string) error {
	if len(name) > MaxName {
		return badRequest("the %s %.80q is longer than %d bytes: give a shorter one", what, name, MaxName)
	}
	return nil
}

func checkCaps(p *policy.Policy) error {
	if n := len(p.AllowedPaths) + len(p.ReadPaths) + len(p.PythonPaths); n > maxPaths {
		return badRequest("the run is granted %d paths, and %d is the most: name the folders that hold them", n, maxPaths)
	}
	if len(p.Env) == 0 {
		return nil
	}
	return checkTexts("environment variables", len(p.Env), maxVariables, slices.Collect(maps.Keys(p.Env)), slices.Collect(maps.Values(p.Env)))
}
