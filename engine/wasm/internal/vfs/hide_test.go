package vfs

import (
	"strings"
	"testing"
)

func TestHideSyntax(t *testing.T) {
	for _, tc := range []struct{ patterns, hidden, visible string }{
		{".env", "a/b/.env", "a/.envrc"},
		{"/.env", ".env", "a/.env"},
		{"./keys", "keys/k", "a/keys"},
		{"keys/", "a/keys/k", "a/keys"},
		{"a/*.pem", "a/k.pem", "a/b/k.pem"},
		{"**/b/k", "b/k", "b/c/k"},
		{"a/**/k", "a/b/c/k", "b/a/k"},
		{"a/**\n!a/ok", "a/no", "a/ok"},
		{"a/\n!a/k", "a/k", "b/k"},
		{"*.env\n!Public.env", "public.env", "Public.env"},
		{"{a,b}", "{a,b}", "a"},
		{"k[[:digit:]]", "k1", "kx"},
		{"k[[:punct:]]", "k_", "kx"},
		{"k[!a]", "kb", "ka"},
		{"#a\n\\#b", "#b", "#a"},
		{"\\!a", "!a", "a"},
		{"a  ", "a", "a "},
		{"secret", "SeCrEt", "secrets"},
		{"secret", "sec\u200cret", "sec ret"},
		{"caf\u00e9", "CAFE\u0301", "cafe"},
		{"cafe\u0301", "caf\u00e9", "cafe"},
		{"strasse", "stra\u00dfe", "strase"},
	} {
		hide, err := ParseHide(strings.Split(tc.patterns, "\n"))
		if err != nil {
			t.Fatal(err)
		}
		if !hide.Covers(tc.hidden, false) {
			t.Errorf("%q does not hide %q", tc.patterns, tc.hidden)
		}
		if hide.Covers(tc.visible, false) {
			t.Errorf("%q hides %q", tc.patterns, tc.visible)
		}
	}
}

func TestMalformedPatternIsNamed(t *testing.T) {
	if _, err := ParseHide([]string{"ok", "k[a"}); err == nil || !strings.Contains(err.Error(), `"k[a"`) {
		t.Errorf("got %v", err)
	}
}

func TestWindowsSpellingsBecomeOrdinaryNames(t *testing.T) {
	for name, escaped := range map[string]bool{
		`..\x`: true, "C:": true, "a:stream": true, "a.": true, "a ": true, "a*": true, "a\n": true,
		"NUL": true, "con.txt": true, "aux .js": true, "COM1": true, "lpt².x": true, "CONIN$": true,
		"a.txt": false, ".env": false, "console": false, "com10": false, "a b": false, "é": false,
	} {
		got := escapeName(name)
		if (got != name) != escaped || strings.ContainsAny(got, `\:*`) || isDeviceName(got) {
			t.Errorf("%q is stored as %q", name, got)
		}
		if strings.Map(unescapeRune, got) != name || fold(got) != fold(name) {
			t.Errorf("%q does not read back as %q", got, name)
		}
	}
}
