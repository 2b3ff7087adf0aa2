package hide

import (
	"io/fs"
	"testing"
)

// FuzzHide checks that no pattern hides a folder without hiding what is in it,
// and that a further pattern that is not negated reveals nothing.
func FuzzHide(f *testing.F) {
	f.Add("*.pem", "a/B.PEM")
	f.Add("/secrets/\n!secrets/a", "secrets")
	f.Add("**/{a,b}/[[:alpha:]-]\\ ", "x/{a,b}/c ")
	f.Add("a/**\r\n#c", "a/ß")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		h, err := Parse([]string{pattern})
		if err != nil || !fs.ValidPath(name) {
			return
		}
		if h.Covers(name, true) && !h.Covers(name+"/inner", false) {
			t.Errorf("%q hides %q but not its contents", pattern, name)
		}
		more, err := Parse([]string{pattern, "other"})
		if err != nil || h.Covers(name, false) && !more.Covers(name, false) {
			t.Errorf("a pattern after %q reveals %q: %v", pattern, name, err)
		}
	})
}
