package hide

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
		hide, err := Parse(strings.Split(tc.patterns, "\n"))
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
	if _, err := Parse([]string{"ok", "k[a"}); err == nil || !strings.Contains(err.Error(), `"k[a"`) {
		t.Errorf("got %v", err)
	}
}
