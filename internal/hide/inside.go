package hide

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Inside returns patterns that, read from the folder rel, hide all that h hides
// below it. They do not say whether rel itself is hidden: see [Patterns.Covers].
func (h Patterns) Inside(rel string) []string {
	var lines []string
	for _, p := range h.exact {
		if !p.anchored {
			lines = append(lines, p.line("/**/"+p.glob))
			continue
		}
		if rel == "" || p.glob == "**" {
			lines = append(lines, p.line("/"+p.glob))
			continue
		}
		for _, cut := range slashes(p.glob) {
			head, tail := p.glob[:cut], p.glob[cut:]
			if escapes := len(head) - len(strings.TrimRight(head, `\`)); escapes%2 == 1 {
				head = head[:len(head)-1] // the slash's own
			}
			exact, folded := leadsTo(head, rel), leadsTo(hostfs.Fold(head), hostfs.Fold(rel))
			// In doubt a pattern is kept, and an exception dropped.
			if !exact && !folded || p.negated && exact != folded {
				continue
			}
			if head == "**" || strings.HasSuffix(head, "/**") {
				tail = "/**" + tail // which may go on below rel
			}
			lines = append(lines, p.line(tail))
		}
	}
	// Without these, a list of exceptions alone would seem to hide something.
	first := slices.IndexFunc(lines, func(line string) bool { return line[0] != '!' })
	if first < 0 {
		return nil
	}
	return lines[first:]
}

// leadsTo reports whether the start of a pattern matches the folder rel.
func leadsTo(head, rel string) bool {
	return doublestar.MatchUnvalidated(head+"/x", rel+"/x")
}

// line spells p with another glob.
func (p pattern) line(glob string) string {
	if p.negated {
		glob = "!" + glob
	}
	if p.dirOnly {
		glob += "/"
	}
	return glob
}

// slashes returns the places of the slashes that part the names in glob.
func slashes(glob string) (places []int) {
	inClass := false
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			if !strings.HasPrefix(glob[i+1:], "/") || inClass {
				i++
			}
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			places = append(places, i)
		}
	}
	return places
}
