// Package boot lays out the files that start a script in a real interpreter, so
// that the script sees what it would on the wasm engine.
package boot

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/pysite"
	"github.com/ijfw/ijfw-wasm/policy"
)

var (
	//go:embed start.py
	startPython string
	//go:embed start.cjs
	startNode string
	//go:embed hooks.cjs
	hooksNode string
)

// Write fills the empty folder dir, which the script may read and not change, and
// returns the interpreter's arguments. Before any of the script runs, the interpreter
// writes "S" to descriptor 3 and closes it, except on Windows.
func Write(dir string, req *engine.Request) (args []string, err error) {
	write := func(path string, data []byte) { err = errors.Join(err, os.WriteFile(path, data, 0o600)) }
	p := &req.Policy
	name, source := req.File, filepath.Join(dir, "source")
	if name != "" && name != engine.StdinFile && (p.ProjectRoot == "" || !hostfs.Within(name, p.ProjectRoot)) {
		name = filepath.Join(dir, "script", filepath.Base(name))
		source, err = name, os.Mkdir(filepath.Dir(name), 0o700)
	}
	write(source, req.Source)

	if req.Language == engine.Python {
		start := filepath.Join(dir, "start.py")
		write(start, []byte(startPython))
		imports := slices.Clone(p.PythonPaths)
		if p.ProjectRoot != "" {
			imports = append(imports, p.ProjectRoot)
		}
		for _, place := range pysite.OnHost(req) {
			if place.Module == "" {
				imports = append(imports, place.Path)
			} else if filepath.Base(place.Path) == place.Module {
				imports = append(imports, filepath.Dir(place.Path))
			}
		}
		args = []string{"-I", "-B", "-u", "-X", "utf8", start, source, name, strconv.Itoa(len(imports))}
		return slices.Concat(args, imports, req.Args), err
	}

	start := filepath.Join(dir, "start.cjs")
	write(start, []byte(startNode))
	write(filepath.Join(dir, "hooks.cjs"), []byte(hooksNode))
	write(filepath.Join(dir, "package.json"), []byte("{}")) // ends Node's search for one
	// V8 sizes its heap by the machine, and would let garbage outgrow the limit.
	megabytes := min(p.Memory/policy.MiB, 1<<20)
	args = strings.Fields("--no-warnings" +
		" --max-old-space-size=" + strconv.FormatInt(max(megabytes*3/4, 16), 10) +
		" --max-semi-space-size=" + strconv.FormatInt(min(max(megabytes/32, 1), 16), 10))
	return slices.Concat(args, []string{start, source, name, p.ProjectRoot}, req.Args), err
}
