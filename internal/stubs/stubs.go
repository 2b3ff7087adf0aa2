// Package stubs writes the signatures of tools, from their JSON schemas, as Python
// and TypeScript would declare them. What it cannot express is Any, or unknown.
package stubs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/run/resolve"
)

// All declares the tools, in the order of their names.
func All(language engine.Language, tools map[string]engine.Tool) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		parts = append(parts, One(language, name, tools[name]))
	}
	if language == engine.Python {
		return "# In the module host. A call that fails raises host.HostError.\n\n" + strings.Join(parts, "\n")
	}
	return "// A call that fails throws host.HostError.\ndeclare const host: {\n" + indent(strings.Join(parts, ""), "  ") + "};\n"
}

// One declares a tool: in Python as a function, and in TypeScript as a method.
func One(language engine.Language, name string, tool engine.Tool) string {
	if language != engine.Python {
		return typeScript(name, tool)
	}
	f := Python(name, tool)
	var parameters []string
	for _, p := range f.Parameters {
		if p.Keyword && len(parameters) == 0 {
			parameters = append(parameters, "*")
		}
		parameters = append(parameters, p.Name+": "+p.Type+when(p.Optional, " = ..."))
	}
	if f.Parameters == nil {
		parameters = []string{"*args: Any", "**fields: Any"}
	}
	body := "..."
	if f.Doc != "" {
		body = `"""` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(f.Doc) + when(strings.Contains(f.Doc, "\n"), "\n") + `"""`
	}
	return fmt.Sprintf("%s%sdef %s(%s) -> %s:\n%s", f.Types, when(tool.Async, "async "), name, strings.Join(parameters, ", "), f.Returns, indent(body+"\n", "    "))
}

// Function is a tool in Python's terms, for help() in the guest.
type Function struct {
	Parameters []Parameter `json:"parameters"` // nil if they are not known
	Returns    string      `json:"returns"`
	Doc        string      `json:"doc"`
	Types      string      `json:"types"` // lines that define the names in the others
}

// Parameter is one of a [Function].
type Parameter struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Keyword  bool   `json:"keyword"`
	Optional bool   `json:"optional"`
}

// Python describes a tool. The fields of its argument are keywords, if they can be.
func Python(name string, tool engine.Tool) Function {
	w := pythonWriter{taken: map[string]bool{}}
	f, in := Function{Doc: tidy(tool.Description)}, parse(tool.InputSchema)
	switch {
	case in.kind == object && (len(in.fields) > 0 || in.closed) && !slices.ContainsFunc(in.fields, func(f field) bool { return !isPythonName(f.name) }):
		f.Parameters = []Parameter{}
		notes := ""
		for _, p := range in.fields {
			f.Parameters = append(f.Parameters, Parameter{p.name, w.name(p.shape, name+"_"+p.name), true, !p.required})
			if p.about != "" {
				notes += "\n" + p.name + ": " + oneLine(p.about)
			}
		}
		f.Doc = strings.TrimSpace(f.Doc + when(notes != "", "\n") + notes)
	case in.kind != anything && (in.kind != object || len(in.fields) > 0):
		f.Parameters = []Parameter{{Name: "value", Type: w.name(in, name+"_input")}}
	}
	f.Returns = w.name(parse(tool.OutputSchema), name+"_result")
	f.Types = w.types
	return f
}

type pythonWriter struct {
	types string
	taken map[string]bool
}

// name returns the annotation for s, and first defines any TypedDict that it needs.
func (w *pythonWriter) name(s shape, hint string) string {
	switch s.kind {
	case literal:
		return "Literal[" + literals(s.values, map[string]string{"true": "True", "false": "False", "null": "None"}, ", ") + "]"
	case union:
		return joined(s.parts, func(part shape) string { return w.name(part, hint) })
	case list:
		return "list[" + w.name(s.parts[0], hint) + "]"
	case object:
		if len(s.fields) == 0 {
			return "dict[str, " + w.name(s.parts[0], hint) + "]"
		}
		var fields []string
		for _, f := range s.fields {
			annotation := w.name(f.shape, hint+"_"+f.name)
			if !f.required {
				annotation = "NotRequired[" + annotation + "]"
			}
			fields = append(fields, quote(f.name)+": "+annotation)
		}
		name := className(hint)
		for w.taken[name] {
			name += "_"
		}
		w.taken[name] = true
		w.types += fmt.Sprintf("%s = TypedDict(%q, {%s})\n", name, name, strings.Join(fields, ", "))
		return name
	}
	return map[kind]string{anything: "Any", "string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}[s.kind]
}

func typeScript(name string, tool engine.Tool) string {
	in, parameters := parse(tool.InputSchema), "...args: unknown[]"
	if in.kind == object && len(in.fields) == 0 && in.closed {
		parameters = ""
	} else if in.kind != anything {
		optional := in.kind == object && !slices.ContainsFunc(in.fields, func(f field) bool { return f.required })
		parameters = "input" + when(optional, "?") + ": " + typeScriptType(in)
	}
	returns := typeScriptType(parse(tool.OutputSchema))
	if tool.Async {
		returns = "Promise<" + returns + ">"
	}
	if name == "new" { // which would declare a constructor
		name = quote(name)
	}
	return fmt.Sprintf("%s%s(%s): %s;\n", comment(tidy(tool.Description), "\n"), name, parameters, returns)
}

func typeScriptType(s shape) string {
	switch s.kind {
	case literal:
		return literals(s.values, nil, " | ")
	case union:
		return joined(s.parts, typeScriptType)
	case list:
		if item := s.parts[0]; item.kind != union && item.kind != literal {
			return typeScriptType(item) + "[]"
		}
		return "Array<" + typeScriptType(s.parts[0]) + ">"
	case object:
		if len(s.fields) == 0 {
			return "Record<string, " + typeScriptType(s.parts[0]) + ">"
		}
		var fields []string
		for _, f := range s.fields {
			name := f.name
			if !isName(name) {
				name = quote(name)
			}
			fields = append(fields, comment(oneLine(f.about), " ")+name+when(!f.required, "?")+": "+typeScriptType(f.shape))
		}
		return "{ " + strings.Join(fields, "; ") + " }"
	case anything:
		return "unknown"
	case "integer":
		return "number"
	}
	return string(s.kind)
}

func comment(text, after string) string {
	if text == "" {
		return ""
	}
	return "/** " + strings.NewReplacer("*/", `*\/`, "\n", "\n * ").Replace(text) + " */" + after
}

func joined(parts []shape, name func(shape) string) string {
	var names []string
	for _, part := range parts {
		if n := name(part); !slices.Contains(names, n) {
			names = append(names, n)
		}
	}
	return strings.Join(names, " | ")
}

func literals(values []string, respelled map[string]string, between string) string {
	values = slices.Clone(values)
	for i, value := range values {
		if other, ok := respelled[value]; ok {
			values[i] = other
		}
	}
	return strings.Join(values, between)
}

func className(hint string) (name string) {
	for word := range strings.FieldsFuncSeq(hint, func(c rune) bool { return !isName("a"+string(c)) || c == '_' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

func isName(name string) bool {
	for i, c := range name {
		if c != '_' && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

func isPythonName(name string) bool {
	return isName(name) && !strings.Contains(resolve.PythonKeywords, " "+name+" ")
}

// tidy leaves no control character but the newline.
func tidy(text string) string {
	return strings.TrimSpace(strings.Map(func(c rune) rune {
		if c < ' ' && c != '\n' {
			return ' '
		}
		return c
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

func oneLine(text string) string { return strings.Join(strings.Fields(tidy(text)), " ") }

func indent(lines, by string) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		b.WriteString(when(line != "\n", by) + line)
	}
	return b.String()
}

func when(condition bool, text string) string {
	if !condition {
		return ""
	}
	return text
}
