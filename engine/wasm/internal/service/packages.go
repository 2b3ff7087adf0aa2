package service

import (
	"path"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/pysite"
)

const projectDir = "/project"

func init() { register(map[string]handler{"python.packages": {0, packages}}) }

// packages reads the project through the run's own file system, so that its grants and hide patterns hold.
func packages(s *Session, _ [][]byte) ([]byte, error) {
	if s.Request == nil {
		return nil, nil
	}
	var fields []string
	for _, place := range ProjectPlaces(Tree{Files: s.Files, charge: s.Charge}, s.Request) {
		fields = append(fields, place.Module, place.Path)
	}
	return terminated(fields), nil
}

// ProjectPlaces is [pysite.Find] for the project of a run, with guest paths.
func ProjectPlaces(t Tree, req *engine.Request) []pysite.Place {
	t.root = projectDir
	places := pysite.Find(t, pysite.Roots(req))
	for i := range places {
		places[i].Path = path.Join(projectDir, places[i].Path)
	}
	return places
}

// Tree is a run's files as a [pysite.Tree].
type Tree struct {
	Files *vfs.FS

	root   string
	charge func(units int64)
}

// List implements [pysite.Tree].
func (t Tree) List(dir string) (names []string) {
	entries, _ := t.Files.List(path.Join(t.root, dir))
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

// Read implements [pysite.Tree].
func (t Tree) Read(name string, limit int) string {
	file, errno := t.Files.Open("/", path.Join(t.root, name), vfs.Flags{Read: true, Follow: true})
	if errno != vfs.OK {
		return ""
	}
	defer file.Close()
	stat, errno := file.Stat()
	if errno != vfs.OK || stat.Kind != vfs.Regular {
		return ""
	}
	data := make([]byte, min(stat.Size, int64(limit)))
	if t.charge != nil {
		t.charge(int64(len(data)))
	}
	n, _ := file.ReadAt(data, 0)
	return string(data[:n])
}
