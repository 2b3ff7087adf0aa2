package hide

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// A glob library does not do here: each differs from git on classes and on runs
// of stars, always by hiding less, and none can account for its work.

// pattern matches a whole path. Its last name is never anyFolders.
type pattern struct {
	names            []name
	dirOnly, negated bool
}

// name matches one name in a path.
type name []token

type token struct {
	kind    kind
	text    string // plain: the characters; class: as it was written
	ranges  []rune // class: pairs of a first and a last character
	outside bool   // class: matches what is not in the ranges
	anyCase bool   // class: is given folded names
}

type kind uint8

const (
	plain   kind = iota
	one          // ?
	class        // [a-z]
	star         // *
	stars        // two or more, where that means no more than one
	folders      // two or more as a whole name
)

var (
	anyName    = name{{kind: star}}
	anyFolders = name{{kind: folders}}
)

func (n name) is(k kind) bool { return len(n) == 1 && n[0].kind == k }

// parseLine returns the patterns that a line stands for, or false if it is malformed.
func parseLine(line string) ([]pattern, bool) {
	var p pattern
	// A BOM goes second, so that an exception is always a line that starts with "!".
	text, negated := strings.CutPrefix(trim(line), "!")
	text = strings.TrimPrefix(text, "\ufeff")
	if !negated && (text == "" || text[0] == '#') {
		return nil, true
	}
	p.negated = negated
	text, p.dirOnly = strings.CutSuffix(text, "/")
	anchored := strings.Contains(text, "/")
	// Git lets "./name" match nothing, which here would expose the file.
	text = strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
	names, ok := parseNames(text)
	if !ok || text == "" {
		return nil, false
	}
	if !anchored {
		return []pattern{p.with([]name{anyFolders}, names)}, true
	}
	// Git 2.39, for one, takes the plain start off a pattern before it reads
	// the rest, so "foo**/bar" spans folders, and matches "foobar" too.
	at := slices.IndexFunc(names, func(n name) bool { return len(n) > 0 && !n.is(plain) })
	if p.negated || at < 0 || len(names[at]) != 2 || names[at][0].kind != plain || names[at][1].kind != stars {
		return []pattern{p.with(names)}, true
	}
	rest := names[at+1:]
	for len(rest) > 0 && rest[0].is(folders) {
		rest = rest[1:]
	}
	spanning := p.with(names[:at+1], []name{anyFolders}, rest)
	if len(rest) == 0 {
		return []pattern{spanning, p.with(names[:at+1])}, true
	}
	return []pattern{spanning, p.with(names[:at], []name{slices.Concat(names[at][:1], rest[0])}, rest[1:])}, true
}

// with returns p for a series of names.
func (p pattern) with(parts ...[]name) pattern {
	p.names = slices.CompactFunc(slices.Concat(parts...), func(a, b name) bool { return a.is(folders) && b.is(folders) })
	if p.names[len(p.names)-1].is(folders) { // a folder's contents, and not the folder
		p.names = append(p.names, anyName)
	}
	return p
}

// trim drops the trailing spaces that no backslash protects.
func trim(line string) string {
	line = strings.TrimSuffix(line, "\r")
	kept := strings.TrimRight(line, " ")
	if escapes := len(kept) - len(strings.TrimRight(kept, `\`)); escapes%2 == 1 && kept != line {
		return line[:len(kept)+1]
	}
	return kept
}

func parseNames(text string) (names []name, ok bool) {
	var n name
	for text != "" {
		t, size := token{}, 1
		switch {
		case text[0] == '/' || strings.HasPrefix(text, `\/`):
			if text[0] != '/' && n.is(stars) { // which git does not let match no folder
				names = append(names, anyName)
			}
			names, n = append(names, n.finish()), nil
			_, text, _ = strings.Cut(text, "/")
			continue
		case text[0] == '?':
			t.kind = one
		case text[0] == '*':
			if t.kind, size = star, len(text)-len(strings.TrimLeft(text, "*")); size > 1 {
				t.kind = stars
			}
		case text[0] == '[':
			t, size = parseClass(text)
		default:
			t.text, size = parsePlain(text)
		}
		if size == 0 {
			return nil, false
		}
		n, text = append(n, t), text[size:]
	}
	return append(names, n.finish()), true
}

func (n name) finish() name {
	if n.is(stars) {
		return anyFolders
	}
	return n
}

// parsePlain reads up to the next wildcard or slash. The size is 0 if a backslash ends the text.
func parsePlain(text string) (_ string, size int) {
	var out []byte
	for ; size < len(text) && strings.IndexByte("/*?[", text[size]) < 0 && !strings.HasPrefix(text[size:], `\/`); size++ {
		if text[size] == '\\' {
			if size++; size == len(text) {
				return "", 0
			}
		}
		out = append(out, text[size])
	}
	return string(out), size
}

// namedClasses holds pairs of a first and a last character.
var namedClasses = map[string]string{
	"alnum": "azAZ09", "alpha": "azAZ", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
	"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\r", "upper": "AZ", "xdigit": "09afAF",
}

// parseClass reads the class at the start of text. The size is 0 if it is malformed.
func parseClass(text string) (t token, size int) {
	t.kind = class
	rest := text[1:]
	if t.outside = strings.HasPrefix(rest, "!") || strings.HasPrefix(rest, "^"); t.outside {
		rest = rest[1:]
	}
	take := func() rune {
		r, n := utf8.DecodeRuneInString(strings.TrimPrefix(rest, `\`))
		rest = strings.TrimPrefix(rest, `\`)[n:]
		return r
	}
	for mayStartRange := false; rest != ""; {
		switch title, isNamed := className(rest); {
		case rest[0] == ']' && t.ranges != nil:
			t.text = text[:len(text)-len(rest)+1]
			return t, len(t.text)
		case isNamed && namedClasses[title] == "":
			return t, 0
		case isNamed:
			t.ranges = append(t.ranges, []rune(namedClasses[title])...)
			rest, mayStartRange = rest[len(title)+len("[::]"):], false
		case rest[0] == '-' && mayStartRange && !strings.HasPrefix(rest, "-]"):
			rest, mayStartRange = rest[1:], false
			t.ranges[len(t.ranges)-1] = max(t.ranges[len(t.ranges)-1], take())
		default:
			r := take()
			t.ranges, mayStartRange = append(t.ranges, r, r), true
		}
	}
	return t, 0
}

// className returns "alpha" for a text that starts with "[:alpha:]".
func className(text string) (title string, ok bool) {
	if text, ok = strings.CutPrefix(text, "[:"); ok {
		title, _, ok = strings.Cut(text, "]")
	}
	title, closed := strings.CutSuffix(title, ":")
	return title, ok && closed
}

// fold returns the pattern for folded paths.
func (p pattern) fold() pattern {
	p.names = slices.Clone(p.names)
	for i, n := range p.names {
		n = slices.Clone(n)
		for j := range n {
			if n[j].anyCase = true; n[j].kind == plain {
				n[j].text = hostfs.Fold(n[j].text)
			}
		}
		p.names[i] = n
	}
	return p
}

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`, " ", `\ `, "\n", "?", "\r", "[\r]")

// Escape returns a pattern for a slash-separated path as it is written.
func Escape(path string) string { return escaper.Replace(path) }

// line spells the names of p from one on.
func (p pattern) line(from int) string {
	var out strings.Builder
	if p.negated {
		out.WriteByte('!')
	}
	for _, n := range p.names[from:] {
		out.WriteByte('/')
		for _, t := range n {
			out.WriteString([...]string{plain: Escape(t.text), one: "?", class: t.text, star: "*", stars: "*", folders: "**"}[t.kind])
		}
	}
	if p.dirOnly {
		out.WriteByte('/')
	}
	return out.String()
}

// work counts the steps of a match, each of a few nanoseconds.
type work int64

// match gives anyFolders as few names as will do. Only the last one that was met
// is ever given more, since it can take up whatever an earlier one could.
func (p *pattern) match(names []string, w *work) bool {
	last := len(p.names) - 1
	if !p.names[last].match(names[len(names)-1], w) {
		return false
	}
	names = names[:len(names)-1]
	for at, i, retry, taken := 0, 0, -1, 0; ; {
		switch *w++; {
		case at < last && p.names[at].is(folders):
			if at++; at == last {
				return true
			}
			retry, taken = at, i
		case i == len(names):
			return at == last
		case at < last && p.names[at].match(names[i], w):
			at, i = at+1, i+1
		case retry < 0:
			return false
		default:
			taken++
			at, i = retry, taken
		}
	}
}

// match treats stars as [pattern.match] does folders.
func (n name) match(text string, w *work) bool {
	for at, i, retry, taken := 0, 0, -1, 0; ; {
		*w++
		if at < len(n) && (n[at].kind == star || n[at].kind == stars) {
			if at++; at == len(n) {
				return true
			}
			retry, taken = at, i
			continue
		}
		if at == len(n) && i == len(text) {
			return true
		}
		if at < len(n) {
			if size, ok := n[at].take(text[i:], w); ok {
				at, i = at+1, i+size
				continue
			}
		}
		if retry < 0 || taken == len(text) {
			return false
		}
		_, size := utf8.DecodeRuneInString(text[taken:])
		taken += size
		at, i = retry, taken
	}
}

// take matches a token that is no star against the start of text.
func (t *token) take(text string, w *work) (size int, ok bool) {
	if t.kind == plain {
		return len(t.text), strings.HasPrefix(text, t.text)
	}
	r, size := utf8.DecodeRuneInString(text)
	if size == 0 || t.kind == one {
		return size, size > 0
	}
	*w += work(len(t.ranges) / 4)
	return size, (t.has(r) || t.anyCase && t.has(unicode.ToUpper(r))) != t.outside
}

func (t *token) has(r rune) bool {
	for i := 0; i < len(t.ranges); i += 2 {
		if t.ranges[i] <= r && r <= t.ranges[i+1] {
			return true
		}
	}
	return false
}

// after tells, for each of p's names, whether a match can go on from it once
// it has passed through the given folders.
func (p pattern) after(dirs []string) []bool {
	open := make([]bool, len(p.names)+1)
	open[0] = true
	for _, dir := range dirs {
		next := make([]bool, len(open))
		for at, n := range p.names {
			if n.is(folders) && open[at] {
				next[at], open[at+1] = true, true
			} else if open[at] && n.match(dir, new(work)) {
				next[at+1] = true
			}
		}
		open = next
	}
	return open
}
