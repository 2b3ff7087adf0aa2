package pysite

import (
	"bytes"
	_ "embed"
	"iter"
	"strings"
	"sync"
)

// stdlib holds sys.stdlib_module_names of the embedded Python.
//
//go:embed stdlib.txt
var stdlib string

var standard = sync.OnceValue(func() map[string]bool {
	names := make(map[string]bool, 300)
	for name := range strings.FieldsSeq(stdlib) {
		names[name] = true
	}
	return names
})

// IsStandard reports whether a top-level module is in the standard library.
func IsStandard(name string) bool { return standard()[name] }

// Imports yields the dotted names in the import statements of code, wherever they
// stand. "from a import b" gives a.b, and a relative name keeps its dots.
func Imports(code []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		t := tokens{rest: code}
		var from []byte
		for t.next(); t.text != nil; {
			switch string(t.text) {
			case "from":
				from = t.dotted()
				if string(t.text) != "import" { // as in "yield from"
					from = nil
				} else if !bytes.HasSuffix(from, []byte(".")) {
					from = append(from, '.')
				}
			case "import":
				for more := true; more; more = string(t.text) == "," {
					name := t.dotted()
					if len(name) == 0 && string(t.text) == "(" {
						name = t.dotted()
					} else if string(t.text) == "*" {
						name = t.text
					}
					if len(name) > 0 && !yield(string(from)+string(name)) {
						return
					}
					if string(t.text) == "as" {
						t.dotted()
					}
				}
				from = nil
			default:
				t.next()
			}
		}
	}
}

// maxName bounds a dotted name, which a statement repeats for each thing that it imports.
const maxName = 512

// tokens splits Python into words and single marks. It passes over comments, strings,
// and the ends of lines within brackets.
type tokens struct {
	text  []byte // the present token, or nil at the end
	rest  []byte
	depth int
}

// dotted moves on, and then past a name with its dots, which it returns.
func (t *tokens) dotted() (name []byte) {
	for t.next(); len(t.text) > 0 && string(t.text) != "import"; t.next() {
		if t.text[0] != '.' && (!isWord(t.text[0]) || len(name) > 0 && name[len(name)-1] != '.') {
			break
		}
		name = append(name, t.text...)
	}
	return name[:min(len(name), maxName)]
}

func (t *tokens) next() {
	for len(t.rest) > 0 {
		c, size, skip := t.rest[0], 1, false
		switch {
		case bytes.HasPrefix(t.rest, []byte("\ufeff")):
			size, skip = len("\ufeff"), true
		case isWord(c):
			for size < len(t.rest) && isWord(t.rest[size]) {
				size++
			}
		case c == '#':
			if size, skip = bytes.IndexAny(t.rest, "\r\n"), true; size < 0 {
				size = len(t.rest)
			}
		case c == '"', c == '\'':
			size, skip = stringSize(t.rest), true
		case c == '\\':
			size, skip = escapeSize(t.rest), true
		case c == '(', c == '[', c == '{':
			t.depth++
		case c == ')', c == ']', c == '}':
			t.depth = max(t.depth-1, 0)
		default:
			skip = c <= ' ' && (t.depth > 0 || c != '\n' && c != '\r')
		}
		if t.text, t.rest = t.rest[:size], t.rest[size:]; !skip {
			return
		}
	}
	t.text = nil
}

func isWord(c byte) bool {
	return c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// stringSize returns the length of the literal that code starts with.
func stringSize(code []byte) int {
	quote := code[:1]
	if len(code) >= 3 && code[1] == code[0] && code[2] == code[0] {
		quote = code[:3]
	}
	for i := len(quote); i < len(code); i++ {
		switch c := code[i]; {
		case c == '\\':
			i += escapeSize(code[i:]) - 1
		case c == quote[0] && bytes.HasPrefix(code[i:], quote):
			return i + len(quote)
		case c == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(code)
}

func escapeSize(code []byte) int {
	if bytes.HasPrefix(code, []byte("\\\r\n")) {
		return 3
	}
	return min(2, len(code))
}
