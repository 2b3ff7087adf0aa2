package hint

import (
	"path"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// maxSearched bounds the entries that the search for a module looks at.
const maxSearched = 20_000

// forPackage explains a Python module that an import did not find.
func forPackage(files *vfs.FS, name string) engine.Notice {
	dir, searchedAll := findModule(files, name)
	switch {
	case dir != "":
		return notice("", "%s is in %q, which is not on Python's path: call sys.path.append(%[2]q) before the import", name, dir)
	case !searchedAll || mayBeHidden(files, name):
		return notice(engine.NeedsPackage, "%s is not on Python's path, or this run may not see it", name)
	}
	return notice(engine.NeedsPackage, "%s is not in the standard library or the project", name)
}

// findModule returns the least deep of the project's folders that has a module.
func findModule(files *vfs.FS, name string) (dir string, searchedAll bool) {
	searchedAll = true
	left := maxSearched
	for pending := []string{"/project"}; len(pending) > 0; pending = pending[1:] {
		dir := pending[0]
		entries, _ := files.List(dir)
		for _, entry := range entries {
			inner := path.Join(dir, entry.Name)
			switch {
			case entry.Name == name+".py", entry.Name == name && holdsPython(files, inner):
				return dir, true
			case entry.Kind == vfs.Link && (entry.Name == ".venv" || entry.Name == "venv" || entry.Name == name):
				searchedAll = false
			// What an installed package carries within it is its own.
			case entry.Kind == vfs.Directory && path.Base(dir) != "site-packages" &&
				!slices.Contains([]string{".git", "__pycache__", "node_modules"}, entry.Name):
				pending = append(pending, inner)
			}
		}
		if left -= len(entries) + 1; left < 0 {
			return "", false
		}
	}
	return "", searchedAll
}

func holdsPython(files *vfs.FS, dir string) bool {
	entries, _ := files.List(dir)
	return slices.ContainsFunc(entries, func(e vfs.Entry) bool { return path.Ext(e.Name) == ".py" })
}

// mayBeHidden reports whether a hide pattern covers one of the usual places of a module.
func mayBeHidden(files *vfs.FS, name string) bool {
	return slices.ContainsFunc([]string{name, name + ".py", "src", "src/" + name, "src/" + name + ".py", ".venv", "venv"}, func(rel string) bool {
		place := path.Join("/project", rel)
		return !exists(files, place) && slices.Contains(files.Refusals(), vfs.Refusal{Path: place, Why: vfs.Hidden})
	})
}
