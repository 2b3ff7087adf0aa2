package resolve

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/jsonvalue"
)

const maxInputs = 10_000

// variableName is what both languages take for one. Python reserves __these__.
var variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\p{L}_][\p{L}\p{Nd}\p{Mn}\p{Mc}_]{0,254}$`) })

// reservedInJavaScript has its keywords, and the variables that it would not let an input replace.
const reservedInJavaScript = ` await break case catch class const continue debugger default delete do else enum export extends` +
	` false finally for function if implements import in instanceof interface let new null package private protected public` +
	` return static super switch this throw true try typeof var void while with yield` +
	` undefined NaN Infinity globalThis arguments eval require module exports __filename __dirname `

// Inputs checks the variables for a script, and returns them as one JSON object, or nil.
func Inputs(inputs map[string]any, language engine.Language) ([]byte, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	if len(inputs) > maxInputs {
		return nil, badRequest("the run has %d inputs, and %d is the most: put them in a list or an object", len(inputs), maxInputs)
	}
	reserved := reservedInJavaScript
	if language == engine.Python {
		reserved = PythonKeywords
	}
	var object []byte
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		switch {
		case !variableName().MatchString(name), !norm.NFKC.IsNormalString(name):
			return nil, badRequest("the input %.80q cannot be a variable: name it with up to 255 letters, digits and underscores, not starting with a digit", name)
		case strings.Contains(reserved, " "+name+" "), strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__"):
			return nil, badRequest("the input %q cannot be a variable, since the language gives that name a meaning: choose another", name)
		}
		value, err := jsonvalue.Encode(inputs[name])
		if err != nil {
			return nil, badRequest("the input %q cannot be sent as JSON: %w", name, err)
		}
		object = append(append(object, `,"`+name+`":`...), value...)
		if len(object) >= engine.MaxJSON {
			return nil, badRequest("the inputs have more than 16 MiB of JSON together: pass the data as a file")
		}
	}
	object[0] = '{'
	return append(object, '}'), nil
}
