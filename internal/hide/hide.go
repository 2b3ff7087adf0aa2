// Package hide reads the patterns that keep files in a project from a script.
package hide

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Patterns is a list of patterns in gitignore syntax. The zero value hides nothing.
type Patterns struct {
	exact, folded patterns
}

type patterns []pattern

type pattern struct {
	glob     string
	anchored bool // matches the whole path, not only the last name
	dirOnly  bool
	negated  bool
}

// namedClasses spells out the POSIX classes, which the matcher lacks.
var namedClasses = strings.NewReplacer(
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:blank:]", " \t", "[:cntrl:]", "\x01-\x1f\x7f",
	"[:digit:]", "0-9", "[:graph:]", `"-~!`, "[:lower:]", "a-z", "[:print:]", " -~",
	"[:punct:]", ":-@!-/[-`{-~", "[:space:]", " \t-\r", "[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F",
)

// Parse compiles patterns, of which the last to match a path decides.
func Parse(lines []string) (Patterns, error) {
	var h Patterns
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		text := trimPattern(line)
		if text == "" || text[0] == '#' {
			continue
		}
		var p pattern
		text, p.negated = strings.CutPrefix(text, "!")
		text, p.dirOnly = strings.CutSuffix(text, "/")
		p.anchored = strings.Contains(text, "/")
		// Git lets "./name" match nothing, which here would expose the file.
		text = strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
		if strings.HasSuffix(text, "/**") {
			text += "/*" // the folder's contents, and not the folder
		}
		p.glob = escapeBraces(namedClasses.Replace(text))
		if p.glob == "" || !doublestar.ValidatePattern(p.glob) {
			return Patterns{}, fmt.Errorf("hide pattern %q is malformed: use gitignore syntax, such as \"*.pem\" or \"/secrets/\"", line)
		}
		h.exact = append(h.exact, p)
		p.glob = hostfs.Fold(p.glob)
		h.folded = append(h.folded, p)
	}
	return h, nil
}

// trimPattern drops the trailing spaces that no backslash protects.
func trimPattern(line string) string {
	line = strings.TrimSuffix(line, "\r")
	for strings.HasSuffix(line, " ") && !strings.HasSuffix(line, `\ `) {
		line = line[:len(line)-1]
	}
	return line
}

// escapeBraces makes braces literal, as they are for git.
func escapeBraces(glob string) string {
	var out strings.Builder
	escaped := false
	for _, c := range []byte(glob) {
		if !escaped && (c == '{' || c == '}') {
			out.WriteByte('\\')
		}
		escaped = !escaped && c == '\\'
		out.WriteByte(c)
	}
	return out.String()
}

// Empty reports whether there are no patterns.
func (h Patterns) Empty() bool { return len(h.exact) == 0 }

// Covers reports whether rel, a slash-separated path in the project, or a
// folder above it is hidden.
func (h Patterns) Covers(rel string, isDir bool) bool {
	if h.Empty() || rel == "" {
		return false
	}
	for i := range len(rel) {
		if rel[i] == '/' && h.Matches(rel[:i], true) {
			return true
		}
	}
	return h.Matches(rel, isDir)
}

// Matches is [Patterns.Covers] for a path whose folder is known not to be hidden.
func (h Patterns) Matches(rel string, isDir bool) bool {
	// Both spellings are tried, so that folding never lets a negated pattern reveal more than it names.
	return h.exact.match(rel, isDir) || h.folded.match(hostfs.Fold(rel), isDir)
}

func (list patterns) match(rel string, isDir bool) bool {
	name := rel[strings.LastIndexByte(rel, '/')+1:]
	for i := len(list) - 1; i >= 0; i-- {
		p, subject := list[i], name
		if p.anchored {
			subject = rel
		}
		if (isDir || !p.dirOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated
		}
	}
	return false
}
