package vfs

import (
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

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
		if hostfs.Unescape(got) != name || hostfs.Fold(got) != hostfs.Fold(name) {
			t.Errorf("%q does not read back as %q", got, name)
		}
	}
}
