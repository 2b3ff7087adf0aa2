package service

import (
	"path"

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
	for _, place := range pysite.Find(projectTree{s}, pysite.Roots(s.Request)) {
		fields = append(fields, place.Module, path.Join(projectDir, place.Path))
	}
	return terminated(fields), nil
}

type projectTree struct{ *Session }

func (t projectTree) List(dir string) (names []string) {
	entries, _ := t.Files.List(path.Join(projectDir, dir))
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func (t projectTree) Read(name string, limit int) string {
	file, errno := t.Files.Open(projectDir, name, vfs.Flags{Read: true, Follow: true})
	if errno != vfs.OK {
		return ""
	}
	defer file.Close()
	stat, errno := file.Stat()
	if errno != vfs.OK || stat.Kind != vfs.Regular {
		return ""
	}
	data := make([]byte, min(stat.Size, int64(limit)))
	t.Charge(int64(len(data)))
	n, _ := file.ReadAt(data, 0)
	return string(data[:n])
}
