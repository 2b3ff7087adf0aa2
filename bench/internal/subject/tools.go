package subject

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// The names under which the real tools of each language are installed.
const (
	PythonTools = "python-tools"
	NodeTools   = "node-tools"
)

var (
	nodeTools = []string{"typescript@5.9.3", "eslint@9.39.5", "@eslint/js@9.39.5"}

	// Each of these is a folder of its name in site-packages.
	pythonTools = []string{"pytest=9.1.1", "sympy=1.14.0", "mpmath=1.4.1", "pluggy=1.7.0", "iniconfig=2.3.1", "packaging=26.3", "pygments=2.21.0"}
)

// Tools is the installed tools of a language.
type Tools struct {
	Version string

	from, to string   // the folder of packages, and its name in a project
	names    []string // what is taken from it
}

// ToolsName returns the name under which a language's tools are installed.
func ToolsName(lang ijfw.Language) string {
	if lang == ijfw.Python {
		return PythonTools
	}
	return NodeTools
}

// FindTools returns the tools, if the pinned versions are installed.
func (f *Finder) FindTools(lang ijfw.Language) (Tools, error) {
	prefix := filepath.Join(f.Cache, folder, ToolsName(lang))
	missing := errors.New("they are not installed: run 'ijfw-wasm bench --install --measure tools'")
	if lang != ijfw.Python {
		for _, pin := range nodeTools {
			at := strings.LastIndexByte(pin, '@')
			if npmVersion(prefix, pin[:at]) != pin[at+1:] {
				return Tools{}, missing
			}
		}
		return Tools{strings.Join(nodeTools[:2], ", "), filepath.Join(prefix, "node_modules"), "node_modules", []string{"."}}, nil
	}
	if !hasConda(prefix, pythonTools...) {
		return Tools{}, missing
	}
	// Only these, since sympy would use the compiled gmpy2 that conda brings along.
	t := Tools{strings.Join(pythonTools[:2], ", "), filepath.Join(prefix, "lib", "python3.13", "site-packages"), "packages", []string{"_pytest", "py.py"}}
	if _, err := os.Stat(t.from); err != nil {
		t.from = filepath.Join(prefix, "Lib", "site-packages") // on Windows
	}
	for _, pin := range pythonTools {
		name, _, _ := strings.Cut(pin, "=")
		t.names = append(t.names, name)
	}
	return t, nil
}

// CopyTo puts the tools in a project. The files keep their times, or Python would not use its .pyc files.
func (t Tools) CopyTo(project string) error {
	from := os.DirFS(t.from)
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(name, "/")
		wanted := name == "." || slices.Contains(t.names, ".") || slices.Contains(t.names, top)
		to := filepath.Join(project, t.to, filepath.FromSlash(name))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !wanted:
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(to, 0o755)
		case !wanted || !entry.Type().IsRegular():
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(from, name)
		if err != nil {
			return err
		}
		return cmp.Or(os.WriteFile(to, data, 0o644), os.Chtimes(to, info.ModTime(), info.ModTime()))
	})
}
