// Package hide reads the patterns that keep files in a project from a script.
//
// The syntax is gitignore's, with three differences: "./name" is read as "/name",
// "?" and a class stand for a character and not a byte, and a path is also hidden
// under every spelling that [hostfs.Fold] takes for the same.
//
// Trying one pattern costs at most its length times the path's, and an index
// spares most paths most patterns.
package hide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// The most that a request may give. A large gitignore file has 500 lines.
const (
	MaxPatterns = 10_000
	MaxLength   = 4096    // of one pattern, in bytes
	MaxTotal    = 1 << 20 // of all together
)

// CheckSize refuses a list that passes a cap, in a time that the caps bound.
// Each line of an entry counts as a pattern.
func CheckSize(list []string) error {
	count, total := 0, 0
	for _, entry := range list {
		if total += len(entry); total > MaxTotal {
			return fmt.Errorf("the hide patterns are longer than %d bytes together: hide whole folders, or use wildcards", MaxTotal)
		}
		for line := range strings.SplitSeq(entry, "\n") {
			if len(line) > MaxLength {
				return fmt.Errorf("the hide pattern %.80q is longer than %d bytes: give a shorter one", line, MaxLength)
			}
			if count++; count > MaxPatterns {
				return fmt.Errorf("there are more than %d hide patterns: hide whole folders, or use wildcards", MaxPatterns)
			}
		}
	}
	return nil
}

// Patterns is a list of patterns in gitignore syntax. The zero value hides nothing.
type Patterns struct {
	exact, folded index
	charge        func(units int64)
}

// Parse compiles patterns, of which the last to match a path decides.
func Parse(list []string) (Patterns, error) {
	var h Patterns
	for _, entry := range list {
		for line := range strings.SplitSeq(entry, "\n") {
			found, ok := parseLine(line)
			if !ok {
				return Patterns{}, fmt.Errorf("hide pattern %.200q is malformed: use gitignore syntax, such as \"*.pem\" or \"/secrets/\"", line)
			}
			for _, p := range found {
				h.exact.add(p)
				h.folded.add(p.fold())
			}
		}
	}
	return h, nil
}

// Metered returns the same patterns, which tell charge of their work after each
// one that they try. It may panic to stop them.
func (h Patterns) Metered(charge func(units int64)) Patterns {
	h.charge = charge
	return h
}

// Empty reports whether there are no patterns.
func (h Patterns) Empty() bool { return len(h.exact.patterns) == 0 }

// Covers reports whether rel, a slash-separated path in the project, or a
// folder above it is hidden.
func (h Patterns) Covers(rel string, isDir bool) bool {
	if h.Empty() || rel == "" {
		return false
	}
	exact, folded := split(rel)
	for n := 1; n <= len(exact); n++ {
		if h.matches(exact[:n], folded[:n], isDir || n < len(exact)) {
			return true
		}
	}
	return false
}

// Matches is [Patterns.Covers] for a path whose folder is known not to be hidden.
func (h Patterns) Matches(rel string, isDir bool) bool {
	exact, folded := split(rel)
	return h.matches(exact, folded, isDir)
}

// matches tries both spellings, so that folding never lets a negated pattern
// reveal more than it names.
func (h Patterns) matches(exact, folded []string, isDir bool) bool {
	return h.exact.hides(exact, isDir, h.charge) || h.folded.hides(folded, isDir, h.charge)
}

// split returns the names in a path, as they are and folded.
func split(rel string) (exact, folded []string) {
	exact = strings.Split(rel, "/")
	if other := hostfs.Fold(rel); other != rel {
		return exact, strings.Split(other, "/")
	}
	return exact, exact
}

// Inside returns patterns that, read from the folder rel, hide all that h hides
// below it. They do not say whether rel itself is hidden: see [Patterns.Covers].
func (h Patterns) Inside(rel string) []string {
	var exactNames, foldedNames, lines []string
	if rel != "" {
		exactNames, foldedNames = split(rel)
	}
	for i, p := range h.exact.patterns {
		exact, folded := p.after(exactNames), h.folded.patterns[i].after(foldedNames)
		for at := range p.names {
			// In doubt a pattern is kept, and an exception dropped.
			if exact[at] && folded[at] || !p.negated && (exact[at] || folded[at]) {
				lines = append(lines, p.line(at))
			}
		}
	}
	// Without these, a list of exceptions alone would seem to hide something.
	first := slices.IndexFunc(lines, func(line string) bool { return line[0] != '!' })
	if first < 0 {
		return nil
	}
	return lines[first:]
}

// index finds the few patterns that can match a path. Each is filed under one
// piece of plain text that any path it matches must have.
type index struct {
	patterns []pattern
	filed    map[key][]int // in rising order
	shapes   []shape       // of the keys in use
}

type key struct {
	shape
	text string
}

// shape says which piece of a path a key is.
type shape struct {
	piece  piece
	length int // of a start or an end
}

type piece uint8

const (
	nothing piece = iota
	lastName
	firstName
	folderName // the one before the last
	start      // of the last name
	end
)

// maxPiece bounds the lengths of starts and ends, and so the shapes to look for.
const maxPiece = 12

func (s shape) of(names []string) (text string, ok bool) {
	switch last := names[len(names)-1]; {
	case s.piece == nothing:
		return "", true
	case s.piece == lastName:
		return last, true
	case s.piece == firstName:
		return names[0], true
	case s.piece == folderName && len(names) > 1:
		return names[len(names)-2], true
	case s.piece == start && len(last) >= s.length:
		return last[:s.length], true
	case s.piece == end && len(last) >= s.length:
		return last[len(last)-s.length:], true
	}
	return "", false
}

// keys returns those under which p could be filed.
func (p pattern) keys() (keys []key) {
	whole := func(piece piece, at int) {
		if at >= 0 && len(p.names[at]) == 1 && p.names[at][0].kind == plain {
			keys = append(keys, key{shape{piece, 0}, p.names[at][0].text})
		}
	}
	whole(lastName, len(p.names)-1)
	if last := p.names[len(p.names)-1]; len(last) > 1 {
		if t := last[len(last)-1]; t.kind == plain {
			n := min(len(t.text), maxPiece)
			keys = append(keys, key{shape{end, n}, t.text[len(t.text)-n:]})
		}
		if t := last[0]; t.kind == plain {
			n := min(len(t.text), maxPiece)
			keys = append(keys, key{shape{start, n}, t.text[:n]})
		}
	}
	whole(folderName, len(p.names)-2)
	whole(firstName, 0)
	return keys
}

func (x *index) add(p pattern) {
	if x.filed == nil {
		x.filed = map[key][]int{}
	}
	var k key
	if keys := p.keys(); len(keys) > 0 {
		k = slices.MinFunc(keys, func(a, b key) int { return len(x.filed[a]) - len(x.filed[b]) })
	}
	if !slices.Contains(x.shapes, k.shape) {
		x.shapes = append(x.shapes, k.shape)
	}
	x.filed[k] = append(x.filed[k], len(x.patterns))
	x.patterns = append(x.patterns, p)
}

func (x *index) hides(names []string, isDir bool, charge func(int64)) bool {
	last := -1
	for _, s := range x.shapes {
		text, ok := s.of(names)
		if !ok {
			continue
		}
		for _, i := range slices.Backward(x.filed[key{s, text}]) {
			if i < last {
				break
			}
			steps := work(1)
			if p := &x.patterns[i]; (isDir || !p.dirOnly) && p.match(names, &steps) {
				last = i
			}
			if charge != nil {
				charge(int64(steps))
			}
		}
	}
	return last >= 0 && !x.patterns[last].negated
}
