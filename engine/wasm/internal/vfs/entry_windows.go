package vfs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// These calls go through os.Root, so a link that takes a name's place between
// its check and the call can lead elsewhere in the mount, but never out of it.

func chmodEntry(root *os.Root, name string, mode fs.FileMode) error { return root.Chmod(name, mode) }

func setEntryTimes(root *os.Root, name string, accessed, modified time.Time) error {
	return root.Chtimes(name, accessed, modified)
}

func (f *FS) renameOnHost(src, dst *node) Errno {
	// Not Forget: the folders that are known decide what later walks cost, which must be the same on every OS.
	for len(f.held) > 0 {
		f.dropOldest()
	}
	for _, n := range []*node{src, dst} { // which fails if a link has replaced a folder on the way
		if _, errno := f.enter(n.folder); errno != OK {
			return errno
		}
	}
	tree := commonMount(src, dst)
	if tree == nil {
		return f.renameAcross(src, dst)
	}
	if src.folder == dst.folder {
		tree = src.folder
	}
	root, errno := f.enter(tree)
	if errno != OK {
		return errno
	}
	return errnoOf(root.Rename(hostPath(src, tree), hostPath(dst, tree)))
}

// renameAcross moves between two private mounts, if one host folder holds both.
func (f *FS) renameAcross(src, dst *node) Errno {
	var parents, names [2]string
	for i, n := range []*node{src, dst} {
		if _, errno := f.enter(n.mount); errno != OK { // which creates it
			return errno
		}
		top, err := n.mount.top()
		if err != nil {
			return errnoOf(err)
		}
		parents[i], names[i] = filepath.Dir(top), path.Join(filepath.Base(top), hostPath(n, n.mount))
	}
	if parents[0] != parents[1] {
		return EXDEV
	}
	root, err := os.OpenRoot(parents[0] + asFolder)
	if err != nil {
		return errnoOf(err)
	}
	defer func() { _ = root.Close() }()
	return errnoOf(root.Rename(names[0], names[1]))
}
