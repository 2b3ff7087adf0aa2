package rundir

import (
	"embed"
	"io/fs"
	"os"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// ScratchFS returns a read-only view of the scratch folder, which it does not make.
func (f *Folders) ScratchFS() fs.FS { return scratchFS{f} }

type scratchFS struct{ folders *Folders }

func (s scratchFS) Open(name string) (fs.File, error) {
	s.folders.mu.Lock()
	dir := s.folders.scratch
	s.folders.mu.Unlock()
	if dir == "" {
		return embed.FS{}.Open(name) // an empty tree
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: hostfs.Cause(err)}
	}
	defer root.Close()
	return root.FS().Open(name)
}
