package rundir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	// maxNotes bounds the warnings about single files.
	maxNotes = 10

	// maxDepth bounds the folders that a copy holds open.
	maxDepth = 64
)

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
	parent, err := os.OpenRoot(filepath.Dir(scratch))
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	from, err := enter(parent, filepath.Base(scratch))
	if err != nil {
		return nil, err
	}
	defer from.Close()
	c := copier{top: o.root, protected: o.protected, copies: map[uint64]string{}, numbers: map[string]int{}}
	err = c.tree(level{from: from, to: o.root})
	o.Incomplete = c.lost
	if c.unlisted > 0 {
		c.notes = append(c.notes, fmt.Sprintf("%d more files were renamed or left out in the same way", c.unlisted))
	}
	return c.notes, err
}

type copier struct {
	top       *os.Root
	protected []string
	copies    map[uint64]string // by inode, so that hard links do not multiply the bytes
	numbers   map[string]int    // the last that was tried, for each series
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

// level is a folder of the script's and its copy, both open, so that the work
// for a file does not grow with its depth.
type level struct {
	from, to *os.Root
	path     string // of the copy, from the top
	depth    int
}

var errTooDeep = fmt.Errorf("it lies more than %d folders deep", maxDepth)

// tree copies all that it can, and returns the first failure.
func (c *copier) tree(l level) error {
	names, failure := names(l.from)
	slices.Sort(names)
	for _, name := range names {
		dst := filepath.Join(l.path, name)
		info, err := l.from.Lstat(name)
		switch {
		case err != nil:
		case info.IsDir():
			err = c.folder(l, name)
		case info.Mode().IsRegular():
			err = c.file(l, info)
		default:
			c.note("%q was not kept: it is neither a regular file nor a folder", dst)
		}
		// A failure leaves the scratch folder on the host, which a script must not bring about by a name.
		if errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EILSEQ) || errors.Is(err, errTooDeep) {
			c.lost = true
			c.note("%q was not kept: %v", dst, hostfs.Cause(err))
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	return failure
}

func (c *copier) folder(l level, name string) error {
	if l.depth == maxDepth {
		return errTooDeep
	}
	from, err := enter(l.from, name)
	if err != nil {
		return err
	}
	defer from.Close()
	name, err = c.claim(l, name, func(name string) error {
		if info, err := l.to.Lstat(name); err == nil && info.IsDir() {
			return nil
		}
		return l.to.Mkdir(name, 0o777)
	})
	if err != nil {
		return err
	}
	to, err := hostfs.OpenDir(l.to, name)
	if err != nil {
		return err
	}
	defer to.Close()
	return c.tree(level{from, to, filepath.Join(l.path, name), l.depth + 1})
}

func (c *copier) file(l level, info fs.FileInfo) error {
	name := info.Name()
	inode, shared := hostfs.SharedInode(info)
	if first, ok := c.copies[inode]; shared && ok {
		_, err := c.claim(l, name, func(name string) error { return c.top.Link(first, filepath.Join(l.path, name)) })
		return err
	}
	_ = l.from.Chmod(name, 0o600)
	in, err := l.from.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()

	var out *os.File
	name, err = c.claim(l, name, func(name string) (err error) {
		out, err = l.to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o666|0o600)
		return err
	})
	if err != nil {
		return err
	}
	if err = cmp.Or(hostfs.Copy(out, in), out.Close()); err != nil {
		_ = l.to.Remove(name) // half a file would pass for a whole one
	} else if shared {
		c.copies[inode] = filepath.Join(l.path, name)
	}
	return err
}

// claim calls create with want, then report.1.csv and so on, until it finds a
// free name.
func (c *copier) claim(l level, want string, create func(name string) error) (string, error) {
	// Long names that differ only where they are shortened share one series of numbers.
	series := filepath.Join(l.path, numbered(want, math.MaxInt32))
	for name := want; ; name = numbered(want, c.numbers[series]) {
		err := fs.ErrExist
		if !c.isProtected(l, name) && !isGit(name) {
			err = create(name)
		}
		if errors.Is(err, fs.ErrExist) {
			c.numbers[series]++
			continue
		}
		if err == nil && name != want {
			c.note("the name %q is taken in %s: the script's copy is %q", filepath.Join(l.path, want), c.top.Name(), filepath.Join(l.path, name))
		}
		return name, err
	}
}

// isGit reports whether some file system takes a name for .git.
func isGit(name string) bool {
	name = strings.TrimRight(hostfs.Fold(name), ". ")
	return name == ".git" || name == "git~1"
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
func (c *copier) isProtected(l level, name string) bool {
	path := filepath.Join(c.top.Name(), l.path, name)
	if hostfs.Reserved(hostfs.Fold(filepath.ToSlash(path))) {
		return true
	}
	info, err := l.to.Lstat(name)
	return slices.ContainsFunc(c.protected, func(dir string) bool {
		if err != nil {
			return hostfs.Fold(path) == hostfs.Fold(dir)
		}
		other, err := os.Stat(dir)
		return err == nil && os.SameFile(info, other)
	})
}
