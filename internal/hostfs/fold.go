package hostfs

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// EscapeBase starts the private-use block in which Cygwin and WSL store the
// characters that Windows forbids in a name.
const EscapeBase = 0xF000

// Unescape brings the characters of that block back.
func Unescape(name string) string { return strings.Map(unescapeRune, name) }

func unescapeRune(r rune) rune {
	if plain := r - EscapeBase; plain > 0 && plain < utf8.RuneSelf && plain != '/' {
		return plain
	}
	return r
}

// Fold gives one spelling to all the names that some file system takes for
// the same: it drops letter case, normalisation and invisible characters.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	s = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(unescapeRune(r)))
	}, norm.NFD.String(s))
	return norm.NFC.String(cases.Fold().String(s))
}

// MayBeWithin is [Within] on any file system, however it compares names. What
// denies is compared this way, and what permits exactly.
func MayBeWithin(path, dir string) bool { return Within(Fold(path), Fold(dir)) }
