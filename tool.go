package ijfw

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
	"github.com/ijfw/ijfw-wasm/internal/stubs"
)

// Tool is a [Function] that describes itself, and whose calls may overlap. A script
// finds it as host.NAME too. Its fields are:
//
//	Description   what it does, for the script's author
//	InputSchema   the JSON Schema of its one argument; optional, and not enforced
//	OutputSchema  that of its result; likewise
//	Async         the script awaits it, and may have many calls under way at once
//	Wait          if set, each call's own time limit; the script's stands still while it only waits
//	Call          the function, which must be safe for concurrent use
type Tool = engine.Tool

// NewTool makes an asynchronous [Tool] of f, which is called as by [Func]. The schemas
// come from the types, where JSON Schema can describe them; a field's jsonschema
// tag is its description.
func NewTool[In, Out any](description string, f func(ctx context.Context, in In) (Out, error)) Tool {
	return Tool{Description: description, InputSchema: schemaOf[In](), OutputSchema: schemaOf[Out](), Async: true, Call: Func(f)}
}

func schemaOf[T any]() json.RawMessage {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return nil
	}
	text, _ := json.Marshal(schema) // nil if it fails
	return text
}

// Stubs declares tools for a prompt: as Python stubs, or for JavaScript and
// TypeScript as TypeScript declarations. It checks them as [Runner.Run] does.
func Stubs(language Language, tools map[string]Tool) (string, error) {
	language, err := ParseLanguage(string(language))
	if err == nil {
		tools, err = resolve.Tools(tools, nil)
	}
	if err != nil {
		return "", err
	}
	return stubs.All(language, tools), nil
}
