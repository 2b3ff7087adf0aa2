package rundir

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// maxNotes bounds the warnings about single files.
const maxNotes = 10

// Out is a folder that receives the files left in a scratch folder.
type Out struct {
	root      *os.Root
	protected []string

	// Incomplete reports that a regular file or a folder could not be copied.
	Incomplete bool
}

// OpenOut makes the folder if need be, and checks that it can be written.
// Nothing is ever copied into the protected folders, which may lie under it.
// All paths are absolute, with links resolved.
func OpenOut(path string, protected []string) (*Out, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	probe := fmt.Sprintf(".ijfw-probe-%016x", rand.Uint64())
	if err = root.Mkdir(probe, 0o700); err != nil {
		_ = root.Close()
		return nil, err
	}
	_ = root.Remove(probe)
	return &Out{root: root, protected: protected}, nil
}

// Close releases the folder.
func (o *Out) Close() { _ = o.root.Close() }

// keep copies a scratch folder. It merges folders, but replaces nothing and
// follows no link: a name that is taken gets a number, and a warning. It makes
// nothing that would run by itself: no executable file, and nothing in .git.
func (o *Out) keep(scratch string) (warnings []string, err error) {
	from, err := os.OpenRoot(filepath.Dir(scratch))
	if err != nil {
		return nil, err
	}
	defer from.Close()
	c := copier{from: from, to: o.root, protected: o.protected, copies: map[uint64]string{}}
	err = c.tree(filepath.Base(scratch), ".")
	o.Incomplete = c.lost
	if c.unlisted > 0 {
		c.notes = append(c.notes, fmt.Sprintf("%d more files were renamed or left out in the same way", c.unlisted))
	}
	return c.notes, err
}

type copier struct {
	from, to  *os.Root
	protected []string
	copies    map[uint64]string // by inode, so that hard links do not multiply the bytes
	notes     []string
	unlisted  int
	lost      bool // something was left out for its name
}

func (c *copier) note(format string, args ...any) {
	if len(c.notes) < maxNotes {
		c.notes = append(c.notes, fmt.Sprintf(format, args...))
	} else {
		c.unlisted++
	}
}

// tree copies all that it can, and returns the first failure.
func (c *copier) tree(src, dst string) error {
	entries, failure := list(c.from, src)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	for _, entry := range entries {
		src, dst := filepath.Join(src, entry.Name()), filepath.Join(dst, entry.Name())
		var err error
		switch {
		case entry.IsDir():
			err = c.folder(src, dst)
		case entry.Type().IsRegular():
			err = c.file(src, dst)
		default:
			c.note("%q was not kept: it is neither a regular file nor a folder", dst)
		}
		// A failure leaves the scratch folder on the host, which a script must not bring about by a name.
		if errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EILSEQ) {
			c.lost = true
			c.note("%q was not kept: %v", dst, hostfs.Cause(err))
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

func (c *copier) folder(src, dst string) error {
	dst, err := c.claim(dst, func(name string) error {
		if info, err := c.to.Lstat(name); err == nil && info.IsDir() {
			return nil
		}
		return c.to.Mkdir(name, 0o777)
	})
	if err != nil {
		return err
	}
	return c.tree(src, dst)
}

func (c *copier) file(src, dst string) error {
	info, err := c.from.Lstat(src)
	if err != nil {
		return err
	}
	inode, shared := hostfs.SharedInode(info)
	if first, ok := c.copies[inode]; shared && ok {
		_, err := c.claim(dst, func(name string) error { return c.to.Link(first, name) })
		return err
	}
	_ = c.from.Chmod(src, 0o600)
	in, err := c.from.Open(src)
	if err != nil {
		return err
	}
	defer in.Close()

	var out *os.File
	dst, err = c.claim(dst, func(name string) (err error) {
		out, err = c.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o666|0o600)
		return err
	})
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = cmp.Or(err, out.Close()); err != nil {
		_ = c.to.Remove(dst) // half a file would pass for a whole one
	} else if shared {
		c.copies[inode] = dst
	}
	return err
}

// claim calls create with want, then report.1.csv and so on, until it finds a
// free name.
func (c *copier) claim(want string, create func(name string) error) (string, error) {
	name := want
	for n := 1; ; n++ {
		err := fs.ErrExist
		if !c.isProtected(name) && !strings.EqualFold(filepath.Base(name), ".git") {
			err = create(name)
		}
		if errors.Is(err, fs.ErrExist) {
			name = numbered(want, n)
			continue
		}
		if err == nil && name != want {
			c.note("the name %q is taken in %s: the script's copy is %q", want, c.to.Name(), name)
		}
		return name, err
	}
}

// numbered puts n before the extension, and shortens the name if it would not fit.
func numbered(path string, n int) string {
	const maxName, maxExt = 255, 32
	dir, name := filepath.Split(path)
	ext := filepath.Ext(strings.TrimLeft(name, "."))
	if len(ext) > maxExt {
		ext = ""
	}
	stem, tail := strings.TrimSuffix(name, ext), fmt.Sprintf(".%d%s", n, ext)
	if room := maxName - len(tail); len(stem) > room {
		stem = strings.ToValidUTF8(stem[:room], "")
	}
	return dir + stem + tail
}

// isProtected ignores case and compares files, as one folder can have several
// spellings. A file planted in the cache would run in the host.
func (c *copier) isProtected(name string) bool {
	path := filepath.Join(c.to.Name(), name)
	if hostfs.Reserved(strings.ToLower(filepath.ToSlash(path))) {
		return true
	}
	info, err := c.to.Lstat(name)
	return slices.ContainsFunc(c.protected, func(dir string) bool {
		if err != nil {
			return strings.EqualFold(path, dir)
		}
		other, err := os.Stat(dir)
		return err == nil && os.SameFile(info, other)
	})
}
