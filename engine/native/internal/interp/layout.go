package interp

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// python describes the Python at path, which resolves to binary.
func python(path, binary string) (Interpreter, error) {
	found := Interpreter{Path: path, Needs: []string{path}}
	bin := filepath.Dir(binary)
	venv := prefixOf(path)
	if config := head(filepath.Join(venv, "pyvenv.cfg")); config != "" {
		found.Needs = append(found.Needs, installed(venv, "pyvenv.cfg", "lib/python3*", "lib64/python3*")...)
		home := setting(config, "home")
		// The file may be the project's: believe it only if it names a Python.
		if filepath.IsAbs(home) && hasLibrary(filepath.Dir(home), "python3*") {
			found.Needs = append(found.Needs, pythonPrefix(filepath.Dir(home))...)
		}
		if strings.HasPrefix(setting(config, "version_info"), "2.") {
			return Interpreter{}, errPython2
		}
	}
	prefix := filepath.Dir(bin)
	switch {
	case strings.HasPrefix(filepath.Base(binary), "python2"):
		return Interpreter{}, errPython2
	case hasLibrary(prefix, "python3*"):
		found.Needs = append(found.Needs, pythonPrefix(prefix)...)
	case hasLibrary(prefix, "python2*"), exists(bin, "python27.dll"), exists(bin, "Lib", "urllib2.py"):
		return Interpreter{}, errPython2
	}
	return found, nil
}

var errPython2 = errors.New("it is Python 2")

func pythonPrefix(prefix string) []string {
	return installed(prefix, "lib/python3*", "lib64/python3*", "lib/libpython3*", "lib64/libpython3*", "lib/pypy3*")
}

// hasLibrary reports whether prefix has a standard library in a folder of that pattern.
func hasLibrary(prefix, pattern string) bool {
	folders := matches(prefix, "lib/"+pattern, "lib64/"+pattern, "lib/"+strings.Replace(pattern, "python", "pypy", 1))
	return slices.ContainsFunc(folders, func(dir string) bool { return exists(dir, "os.py") || exists(dir, "os.pyc") })
}

// node describes the Node at path, which resolves to binary.
func node(path, binary string) Interpreter {
	found := Interpreter{Path: path, Needs: []string{path}}
	if prefix := prefixOf(binary); exists(prefix, "include", "node") || exists(prefix, "lib", "node_modules") || exists(prefix, "conda-meta") {
		found.Needs = append(found.Needs, installed(prefix, "lib/libnode*")...)
	}
	return found
}

func prefixOf(program string) string { return filepath.Dir(filepath.Dir(program)) }

// installed returns prefix or, if that also holds a user's own files, what matches
// the patterns in it. A link that leads out of prefix is not followed.
func installed(prefix string, patterns ...string) []string {
	resolved, err := filepath.EvalSymlinks(prefix)
	if err != nil {
		return nil
	}
	if !isShared(resolved) {
		return []string{prefix}
	}
	return slices.DeleteFunc(matches(prefix, patterns...), func(path string) bool {
		target, err := filepath.EvalSymlinks(path)
		return err != nil || !hostfs.Within(target, resolved) || !strings.HasPrefix(filepath.Base(target), filepath.Base(path)[:3])
	})
}

// isShared reports whether dir is more than an installation.
func isShared(dir string) bool {
	if filepath.Base(dir) == ".local" || filepath.Dir(dir) == dir {
		return true
	}
	// A prefix for many packages has their data and settings too, in var and etc.
	if filepath.Base(dir) == "local" && slices.Contains([]string{"usr", "opt"}, filepath.Base(filepath.Dir(dir))) {
		return true
	}
	for _, sign := range []string{".ssh", ".profile", ".bashrc", ".zshrc", ".config", "Cellar"} {
		if exists(dir, sign) {
			return true
		}
	}
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc([]string{home, os.TempDir()}, func(own string) bool {
		own, err := filepath.EvalSymlinks(own)
		return err == nil && hostfs.Within(own, dir)
	})
}

// matches returns the entries under dir that match a pattern, whose last part alone may have wildcards.
func matches(dir string, patterns ...string) []string {
	var found []string
	for _, pattern := range patterns {
		sub, name := filepath.Split(pattern)
		folder, err := os.Open(filepath.Join(dir, sub) + string(filepath.Separator))
		if err != nil {
			continue
		}
		names, _ := folder.Readdirnames(-1)
		_ = folder.Close()
		for _, entry := range names {
			if ok, _ := filepath.Match(name, entry); ok {
				found = append(found, filepath.Join(dir, sub, entry))
			}
		}
	}
	return found
}

// setting returns a value from the text of a pyvenv.cfg.
func setting(config, key string) string {
	for line := range strings.Lines(config) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
