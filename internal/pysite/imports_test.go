package pysite

import (
	"slices"
	"strings"
	"testing"
)

func TestImports(t *testing.T) {
	for code, want := range map[string]string{
		"import a":                                     "a",
		"\ufeffimport a.b as c, d\r\nimport e":         "a.b d e",
		"from a.b import (c as d,\n  e,  # f\n)\ng, h": "a.b.c a.b.e",
		"from . import a; from ..b import *":           ".a ..b.*",
		"from .import a":                               ".a",
		"if x: import a\nelse:\n\timport \\\r\n b":     "a b",
		"def f():\n  yield from g\n  import a":         "a",
		"raise E from e\nimport a\nb, c = d":           "a",
		"# import a\n'import b'\n'''\nimport c''' ":    "",
		`x = "\"import a"; important = reimport`:       "",
		"x = 'unclosed\nimport é":                      "é",
		"import":                                       "",
		"from a import (":                              "",
	} {
		if got := strings.Join(slices.Collect(Imports([]byte(code))), " "); got != want {
			t.Errorf("%q imports %q, want %q", code, got, want)
		}
	}
}

func TestFollowingTooManyImportsEndsInDoubt(t *testing.T) {
	for count, unsure := range map[int]bool{maxImports - 1: false, maxImports: true} {
		script := strings.Repeat("import os\n", count) + "import numpy"
		if got := Follow([]byte(script), []string{"numpy"}, nil); got.Unsure != unsure || len(got.Found) != 1 {
			t.Errorf("after %d imports: %+v", count, got)
		}
	}
}
