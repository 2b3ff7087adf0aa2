package runlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/size"
)

// filesSuffix ends the name of a [Shelf], which is otherwise a log's.
const filesSuffix = ".files"

// Shelf is a folder beside the logs that keeps what scripts made, and is pruned as
// a log is. It is made on first use.
type Shelf struct {
	roots         []Root
	session, name string
}

// NewShelf names a shelf under the first of roots that can be written.
func NewShelf(roots []Root, session string) *Shelf {
	return &Shelf{roots, sessionFolder(session), runID() + filesSuffix}
}

// Keep copies the named files, up to room bytes, over any that it has by those names.
// It returns its path, and why each file that is left out is. It makes nothing that
// would run by itself: no executable file, and nothing in .git.
func (s *Shelf) Keep(ctx context.Context, from fs.FS, names []string, room int64) (path string, leftOut map[string]error, err error) {
	var dir *os.Root
	err = errors.New("every log root is inside a grant")
	for _, root := range s.roots {
		if dir, err = root.make(s.session, computeDir, s.name); err == nil {
			path = filepath.Join(root.Path(), s.session, computeDir, s.name)
			break
		}
	}
	if err != nil {
		return "", nil, fmt.Errorf("no log root is writable (%w): set IJFW_COMPUTE_LOG_ROOT", hostfs.Cause(err))
	}
	defer dir.Close()
	leftOut = map[string]error{}
	for _, name := range names {
		info, err := fs.Lstat(from, name)
		switch err = cmp.Or(ctx.Err(), err); {
		case err != nil:
		case !info.Mode().IsRegular():
			err = errors.New("it is not a regular file")
		case slices.Contains(strings.Split(hostfs.Fold(name), "/"), ".git"):
			err = errors.New("it is in .git")
		case info.Size() > room:
			err = fmt.Errorf("it has %s, which is more than the disk limit leaves", size.Format(info.Size()))
		default:
			room -= info.Size()
			err = copyFile(from, name, dir)
		}
		if err != nil {
			leftOut[name] = hostfs.Cause(err)
		}
	}
	_ = dir.Chtimes(".", time.Time{}, time.Now()) // which is its age
	return path, leftOut, nil
}

func copyFile(from fs.FS, name string, dir *os.Root) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return err
	}
	in, err := from.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	if err := dir.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return err
	}
	out, err := dir.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = dir.Remove(local) // half a file would pass for a whole one
	}
	return err
}

// shelfSize is the room that a shelf takes.
func shelfSize(folder *os.Root, name string) (total int64) {
	_ = fs.WalkDir(folder.FS(), name, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				total += onDisk(info.Size())
			}
		}
		return nil
	})
	return total
}
