package needs_test

import (
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
)

// FuzzNative checks that any text is scanned, and that none hides an import before it.
func FuzzNative(f *testing.F) {
	for _, script := range []string{
		"try:\n  import a.b as c, \\\n d\nexcept (ImportError):\n  pass", "from . import (x,\n'''", "from os import *; f'{\"",
		"import x, {y} from 'node:fs'; require(`a${/*", "await import('@a/'); /[/]'/ // \\",
	} {
		f.Add(script)
	}
	project := f.TempDir()
	f.Fuzz(func(t *testing.T, script string) {
		for lang, first := range map[engine.Language]string{engine.Python: "import subprocess\npass\n", engine.JavaScript: "require('child_process');\n"} {
			job := &engine.Request{Language: lang, Source: []byte(script)}
			job.Policy.ProjectRoot = project
			why(t, job)
			if job.Source = []byte(first + script); why(t, job) == "" {
				t.Errorf("%s: %q hides the import before it", lang, script)
			}
		}
	})
}
