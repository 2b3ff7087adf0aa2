package vm

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/ijfw/ijfw-wasm/engine"
)

// The wrapper for a script with await or return at its top level. It adds no line.
const (
	asyncPrefix = "(async function () {"
	asyncSuffix = "\n})"
)

// maxQuotedLine is the longest line that an error's report shows.
const maxQuotedLine = 500

type program struct {
	code  *goja.Program
	shift int // columns that the wrapper adds to the first line
}

func (p *program) wrapped() bool { return p.shift > 0 }

// parse never follows a sourceMappingURL comment, which would open a host file.
func parse(name, source string) (*ast.Program, error) {
	return goja.Parse(name, source, parser.WithDisableSourceMaps)
}

// compile takes the source as a global script or, failing that, as the body of
// an async function.
func compile(script Script) (*program, *syntaxError) {
	source := script.Source
	if strings.HasPrefix(source, "#!") {
		source = "//" + source[2:]
	}
	shift := 0
	tree, err := parse(script.Name, source)
	if err != nil {
		plain := locate(err, source, 0)
		shift = len(asyncPrefix)
		if tree, err = parse(script.Name, asyncPrefix+source+asyncSuffix); err != nil {
			// The reading that got further is the one that the author meant.
			if wrapped := locate(err, source, shift); wrapped.offset > plain.offset && plain.wantsWrapper(source) {
				return nil, wrapped
			}
			return nil, plain
		}
		if !isOneFunction(tree) { // stray brackets closed the wrapper
			return nil, plain
		}
	}
	code, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, locate(err, source, shift)
	}
	return &program{code, shift}, nil
}

func isOneFunction(tree *ast.Program) bool {
	statement, ok := tree.Body[0].(*ast.ExpressionStatement)
	if ok {
		_, ok = statement.Expression.(*ast.FunctionLiteral)
	}
	return ok && len(tree.Body) == 1
}

type syntaxError struct {
	message string
	offset  int  // in the script's own source
	modules bool // the fault is an import or export
}

func locate(err error, source string, shift int) *syntaxError {
	e := &syntaxError{message: err.Error()}
	var syntax *goja.CompilerSyntaxError
	var reference *goja.CompilerReferenceError
	if errors.As(err, &syntax) {
		e.message, e.offset = syntax.Message, syntax.Offset
	} else if errors.As(err, &reference) {
		e.message, e.offset = reference.Message, reference.Offset
	}
	e.offset = min(max(e.offset-shift, 0), len(source))
	word := source[e.offset:]
	if end := strings.IndexFunc(word, func(c rune) bool { return !unicode.IsLetter(c) }); end >= 0 {
		word = word[:end]
	}
	if e.modules = (word == "import" || word == "export") && strings.Contains(e.message, "reserved word"); e.modules {
		e.message = word + " is not supported by the goja engine"
	}
	return e
}

// wantsWrapper reports whether the fault may be a top-level await or return.
func (e *syntaxError) wantsWrapper(source string) bool {
	line := source[strings.LastIndexByte(source[:e.offset], '\n')+1:]
	line, _, _ = strings.Cut(line, "\n")
	return strings.Contains(line, "await") || strings.Contains(line, "return")
}

func (e *syntaxError) report(script Script) string {
	at := file.NewFile(script.Name, script.Source, 1).Position(e.offset)
	start := strings.LastIndexByte(script.Source[:e.offset], '\n') + 1
	line, _, _ := strings.Cut(script.Source[start:], "\n")
	quote := ""
	if len(line) <= maxQuotedLine {
		indent := strings.Map(func(c rune) rune {
			if c == '\t' {
				return c
			}
			return ' '
		}, script.Source[start:e.offset])
		quote = fmt.Sprintf("%s:%d\n%s\n%s^\n\n", script.Name, at.Line, strings.TrimSuffix(line, "\r"), indent)
	}
	return fmt.Sprintf("%sSyntaxError: %s\n    at %s\n", quote, e.message, at)
}

func (e *syntaxError) hints() []engine.Notice {
	switch {
	case e.modules:
		return []engine.Notice{{Kind: engine.NeedsNode, Fact: "the goja engine has no import or export, which the wasm engine has"}}
	case strings.Contains(e.message, "not supported"):
		return []engine.Notice{{Kind: engine.NeedsNode, Fact: "the goja engine lacks this syntax, which the wasm engine has"}}
	}
	return nil
}
