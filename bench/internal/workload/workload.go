// Package workload pairs the scripts that a benchmark runs with what they must print.
package workload

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// Workload is a script and its right output.
type Workload struct {
	Name, Script string

	// Want never comes from an engine under test. It is empty for a task: see [WriteFixtures].
	Want string
}

// OneLine is the script of the measures of start-up.
func OneLine(lang ijfw.Language) Workload {
	if lang == ijfw.Python {
		return Workload{"one-line", "print(6 * 7)", "42\n"}
	}
	return Workload{"one-line", "console.log(6 * 7)", "42\n"}
}

// Load returns a language's scripts in the folder dir of files.
func Load(files fs.FS, dir string, lang ijfw.Language) ([]Workload, error) {
	extension := ".js"
	if lang == ijfw.Python {
		extension = ".py"
	}
	names, err := fs.Glob(files, dir+"/*"+extension)
	if err != nil {
		return nil, err
	}
	var all []Workload
	for _, name := range names {
		script, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		want, _ := fs.ReadFile(files, name+".out") // a task has none
		all = append(all, Workload{strings.TrimSuffix(path.Base(name), extension), string(script), string(want)})
	}
	return all, nil
}

// Prelude returns a script that loads the modules that w does, and is then [OneLine].
func (w Workload) Prelude(lang ijfw.Language) Workload {
	prelude, imports := OneLine(lang), ""
	for line := range strings.Lines(w.Script) {
		if strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "from ") || strings.Contains(line, " = require(") {
			imports += line
		}
	}
	prelude.Script = imports + prelude.Script
	return prelude
}

// Check says where got differs from what w must print.
func (w Workload) Check(got string) error {
	if got == w.Want {
		return nil
	}
	gotLines, wantLines := strings.SplitAfter(got, "\n"), strings.SplitAfter(w.Want, "\n")
	i := 0
	for gotLines[i] == wantLines[i] { // only a last line lacks its newline, so neither runs out
		i++
	}
	return fmt.Errorf("wrong output: line %d is %.80q, not %.80q", i+1, gotLines[i], wantLines[i])
}
