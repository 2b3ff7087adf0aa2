package mcpserver

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// parameter is one argument of a tool. A tool's list of them gives both its
// schema and its decoding, so that the two agree.
type parameter struct {
	name, about string
	kind        string // a JSON Schema type
	required    bool
}

func inputSchema(parameters []parameter) *jsonschema.Schema {
	schema := &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	for _, p := range parameters {
		schema.Properties[p.name] = &jsonschema.Schema{Type: p.kind, Description: p.about}
		schema.PropertyOrder = append(schema.PropertyOrder, p.name)
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return schema
}

// arguments holds a string or a float64 for each argument that was given.
type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

// decodeArguments refuses what parameters do not list. Null counts as absent,
// since some models send it for every argument that they do not use.
func decodeArguments(raw json.RawMessage, parameters []parameter) (arguments, error) {
	var given arguments
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, badRequest("the arguments are not a JSON object")
	}
	var names []string
	for _, p := range parameters {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, badRequest("unknown argument %.64q: this tool takes %s, and only the server's operator can change what a script may do",
				name, strings.Join(names, ", "))
		}
	}
	for _, p := range parameters {
		switch value := given[p.name].(type) {
		case nil:
			if p.required {
				return nil, badRequest("the argument %q is missing", p.name)
			}
			continue
		case string:
			if p.kind == "string" {
				continue
			}
		case float64:
			if p.kind == "integer" && value == math.Trunc(value) {
				continue
			}
		}
		return nil, badRequest("the argument %q must be a JSON %s", p.name, p.kind)
	}
	return given, nil
}
