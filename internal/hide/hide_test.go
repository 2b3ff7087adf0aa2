package hide

import (
	"fmt"
	"slices"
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
		{"***/a", "x/y/a", "x/b"},
		{"foo**/bar", "foo/x/y/bar", "x/foo/bar"},
		{"[]-a]", "^", "-"},
		{"[A-C].key", "b.KEY", "d.key"},
		{"\ufeff/a\r\n", "a", "b/a"},
		{"a\n\ufeff!a", "a", "b"},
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

func TestCaps(t *testing.T) {
	long := strings.Repeat("a", MaxLength)
	for name, pair := range map[string][2][]string{
		"count":  {slices.Repeat([]string{"a"}, MaxPatterns), slices.Repeat([]string{"a"}, MaxPatterns+1)},
		"lines":  {{strings.Repeat("a\n", MaxPatterns-1)}, {strings.Repeat("a\n", MaxPatterns)}},
		"length": {{long}, {long + "a"}},
		"total":  {slices.Repeat([]string{long}, MaxTotal/MaxLength), slices.Repeat([]string{long}, MaxTotal/MaxLength+1)},
	} {
		if under, over := CheckSize(pair[0]), CheckSize(pair[1]); under != nil || over == nil {
			t.Errorf("%s: at the cap %v, above it %v", name, under, over)
		}
	}
}

// cost returns what it is charged to find that patterns do not hide rel.
func cost(t *testing.T, patterns []string, rel string) (units int64) {
	t.Helper()
	h, err := Parse(patterns)
	if err != nil {
		t.Fatal(err)
	}
	if h.Metered(func(n int64) { units += n }).Matches(rel, false) {
		t.Fatalf("%.40q hides %.40q", patterns[0], rel)
	}
	return units
}

func TestUsualPatternsCostTheSameHoweverMany(t *testing.T) {
	for _, form := range []string{"*.e%d", "name%d", "/dir/file%d", "dir%d/*.txt", "**/dir%d/*", "key%d*", "/dir%d/**"} {
		var patterns []string
		for i := range 2000 {
			patterns = append(patterns, fmt.Sprintf(form, i))
		}
		if units := cost(t, patterns, "dir/file.txt"); units > 100 {
			t.Errorf("2,000 patterns like %q cost %d units", form, units)
		}
	}
}

func TestNoPatternCostsMoreThanItsLengthTimesThePaths(t *testing.T) {
	for pattern, rel := range map[string]string{
		strings.Repeat("*a", 100) + "*[b]":                         strings.Repeat("a", 255),
		"*" + strings.Repeat("?", 100) + "[b]":                     strings.Repeat("a", 255),
		strings.Repeat("**/a/", 100) + "[b]/*":                     strings.Repeat("a/", 1000) + "a",
		"**/" + strings.Repeat("*a*a*/", 100) + "[b]/**/*":         strings.Repeat("aaaa/", 500) + "a",
		"*[" + strings.Repeat("[:digit:]", 400) + "]*[[:digit:]]*": strings.Repeat("a", 255),
	} {
		if units := cost(t, []string{pattern}, rel); units < int64(len(rel)) || units > int64(2*len(pattern)*len(rel)) {
			t.Errorf("%.40q costs %d units", pattern, units)
		}
	}
}
