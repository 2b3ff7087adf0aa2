package pysite

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hide"
)

// OnHost is [Find] for a request's project as it lies on the host. Its paths are the host's.
func OnHost(req *engine.Request) []Place {
	patterns, err := hide.Parse(req.Policy.Hide)
	if err != nil || req.Policy.ProjectRoot == "" {
		return nil
	}
	root, err := os.OpenRoot(req.Policy.ProjectRoot)
	if err != nil {
		return nil
	}
	defer func() { _ = root.Close() }()
	places := Find(hostTree{root, patterns}, Roots(req))
	for i, place := range places {
		places[i].Path = filepath.Join(req.Policy.ProjectRoot, filepath.FromSlash(place.Path))
	}
	return places
}

type hostTree struct {
	root   *os.Root
	hidden hide.Patterns
}

func (t hostTree) List(dir string) (names []string) {
	if info, err := t.root.Stat(dir); err != nil || !info.IsDir() { // opening a FIFO would wait
		return nil
	}
	entries, _ := fs.ReadDir(t.root.FS(), dir)
	for _, entry := range entries {
		if !t.hidden.Matches(path.Join(dir, entry.Name()), entry.IsDir()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (t hostTree) Read(name string, limit int) string {
	if info, err := t.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := t.root.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, int64(limit)))
	return string(data)
}
