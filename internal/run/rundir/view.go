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

func (s scratchFS) Open(name string) (fs.File, error) { return within(s, name, fs.FS.Open) }

// Lstat and ReadLink let a caller tell a link or a pipe without opening it.
func (s scratchFS) Lstat(name string) (fs.FileInfo, error) { return within(s, name, fs.Lstat) }
func (s scratchFS) ReadLink(name string) (string, error)   { return within(s, name, fs.ReadLink) }

func within[T any](s scratchFS, name string, do func(fs.FS, string) (T, error)) (none T, _ error) {
	s.folders.mu.Lock()
	dir := s.folders.scratch
	s.folders.mu.Unlock()
	if dir == "" {
		return do(embed.FS{}, name) // an empty tree
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return none, &fs.PathError{Op: "open", Path: name, Err: hostfs.Cause(err)}
	}
	defer root.Close()
	return do(root.FS(), name)
}
