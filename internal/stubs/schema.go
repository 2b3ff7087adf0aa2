package stubs

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// A schema can refer to itself, so only so much of it is followed.
const (
	maxDepth  = 8
	maxShapes = 1000
)

// kind is one of these, or a JSON Schema type without parts, such as "string".
type kind string

const (
	anything kind = ""
	literal  kind = "literal"
	union    kind = "union"
	list     kind = "array"
	object   kind = "object"
)

// shape is as much of a schema as a signature shows.
type shape struct {
	kind   kind
	values []string // of a literal, as JSON
	parts  []shape  // a union's choices, a list's item, or the value of an object without fields
	fields []field
	closed bool // an object that has no other fields
}

type field struct {
	name, about string
	required    bool
	shape
}

// schema has the keywords that are read. One of the wrong type is passed over.
type schema struct {
	Ref         string `json:"$ref"`
	Type        any
	Description string
	Enum        []json.RawMessage
	Const       json.RawMessage
	AnyOf       []json.RawMessage
	OneOf       []json.RawMessage
	AllOf       []json.RawMessage
	Items       json.RawMessage
	Properties  json.RawMessage
	Required    []string
	Others      json.RawMessage            `json:"additionalProperties"`
	Defs        map[string]json.RawMessage `json:"$defs"`
	Definitions map[string]json.RawMessage
}

type parser struct {
	root   schema
	shapes int
	open   []string // the references being followed
}

func parse(text json.RawMessage) shape {
	var p parser
	_ = json.Unmarshal(text, &p.root)
	s, _ := p.shape(text, 0)
	if s.kind == union && len(s.parts) == 2 && s.parts[0].kind == "null" { // as Go describes a pointer, slice or map
		if other := s.parts[1]; other.kind == object && len(other.fields) > 0 {
			return other
		}
	}
	return s
}

func (p *parser) shape(text json.RawMessage, depth int) (_ shape, about string) {
	var s schema
	if p.shapes++; depth > maxDepth || p.shapes > maxShapes {
		return shape{}, ""
	}
	_ = json.Unmarshal(text, &s)
	return p.of(&s, depth), s.Description
}

func (p *parser) inner(text json.RawMessage, depth int) shape {
	s, _ := p.shape(text, depth+1)
	return s
}

func (p *parser) of(s *schema, depth int) shape {
	if s.Const != nil {
		s.Enum = []json.RawMessage{s.Const}
	}
	var choices []shape
	switch types, isList := s.Type.([]any); {
	case s.Ref != "":
		return p.follow(s.Ref, depth)
	case len(s.Enum) > 0:
		return enumeration(s.Enum)
	case len(s.AllOf) == 1:
		return p.inner(s.AllOf[0], depth)
	case len(s.AnyOf)+len(s.OneOf) > 0 && s.Properties == nil:
		for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
			choices = append(choices, p.inner(choice, depth))
		}
	case isList && len(types) <= 7:
		for _, name := range types {
			choices = append(choices, p.typed(s, name, depth))
		}
	default:
		return p.typed(s, s.Type, depth)
	}
	if len(choices) == 0 || slices.ContainsFunc(choices, func(s shape) bool { return s.kind == anything }) {
		return shape{}
	}
	return shape{kind: union, parts: choices}
}

func (p *parser) follow(ref string, depth int) shape {
	if slices.Contains(p.open, ref) {
		return shape{}
	}
	p.open = append(p.open, ref)
	defer func() { p.open = p.open[:len(p.open)-1] }()
	if name, ok := strings.CutPrefix(ref, "#/$defs/"); ok {
		return p.inner(p.root.Defs[name], depth)
	}
	return p.inner(p.root.Definitions[strings.TrimPrefix(ref, "#/definitions/")], depth)
}

func enumeration(values []json.RawMessage) shape {
	s := shape{kind: literal}
	for _, value := range values {
		var text string
		switch {
		case value[0] == '[', value[0] == '{':
			return shape{}
		case value[0] == '"' && json.Unmarshal(value, &text) == nil:
			s.values = append(s.values, quote(text))
		default:
			s.values = append(s.values, string(value))
		}
	}
	return s
}

func (p *parser) typed(s *schema, name any, depth int) shape {
	switch name, _ := name.(string); {
	case kind(name) == list:
		return shape{kind: list, parts: []shape{p.inner(s.Items, depth)}}
	case kind(name) == object, name == "" && s.Properties != nil:
		return shape{kind: object, fields: p.fields(s, depth), parts: []shape{p.inner(s.Others, depth)}, closed: string(s.Others) == "false"}
	case slices.Contains([]string{"string", "integer", "number", "boolean", "null"}, name):
		return shape{kind: kind(name)}
	}
	return shape{}
}

// fields keeps the order in which the properties are written.
func (p *parser) fields(s *schema, depth int) (fields []field) {
	decoder := json.NewDecoder(bytes.NewReader(s.Properties))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil
	}
	for decoder.More() && len(fields) < maxShapes {
		token, _ := decoder.Token()
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		f := field{}
		f.name, _ = token.(string)
		f.required = slices.Contains(s.Required, f.name)
		f.shape, f.about = p.shape(value, depth+1)
		if !slices.ContainsFunc(fields, func(other field) bool { return other.name == f.name }) {
			fields = append(fields, f)
		}
	}
	return fields
}

// quote writes a string as both languages read it.
func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.TrimSpace(b.String())
}
