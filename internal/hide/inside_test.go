package hide

import (
	"path"
	"strings"
	"testing"
)

// Every pair of patterns from a small grammar, on every path from a few names.
func TestHideInsideHidesTheSame(t *testing.T) {
	globs := []string{"a", "b/", "*", "/a", "a/b", "/A/b", "a/b/", "a/*", "*/b", "a/**", "**/b", "**/a/b", "a/**/b", "/**", "/a/b/a",
		"[a-b]/?", `a\/b`, "./a/b", "a/{b}", "a/[[:alpha:]]", "**/a/**/b/", "a/b/**"}
	var paths []string
	for level, depth := []string{""}, 0; depth < 4; depth++ {
		var next []string
		for _, dir := range level {
			next = append(next, path.Join(dir, "a"), path.Join(dir, "b"))
		}
		level, paths = next, append(paths, next...)
	}
	paths = append(paths, "a/{b}", "A/b", "A/b/a", "a/B")
	for _, first := range globs {
		for _, second := range append(globs, "#") {
			for _, lines := range [][]string{{first, second}, {first, "!" + second}} {
				outer, err := Parse(lines)
				if err != nil {
					t.Fatal(err)
				}
				for _, dir := range []string{"a", "b", "A", "a/b", "a/a"} {
					inner, err := Parse(outer.Inside(dir))
					if err != nil {
						t.Fatalf("%q inside %s: %v", lines, dir, err)
					}
					sameCase := !strings.Contains(first+second+dir, "A")
					for _, full := range paths {
						rest, ok := strings.CutPrefix(full, dir+"/")
						for _, isDir := range []bool{false, true} {
							if !ok || outer.Covers(dir, true) {
								continue
							}
							if want, got := outer.Covers(full, isDir), inner.Covers(rest, isDir); want != got && (want || sameCase) {
								t.Fatalf("%q inside %s is %q: %s hidden %t, want %t", lines, dir, outer.Inside(dir), full, got, want)
							}
						}
					}
				}
			}
		}
	}
}
