package vfs

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	maxHeld  = 24   // host folders kept open
	maxKnown = 1024 // resolved folders remembered
)

// Forget drops what is remembered about host folders, so that changes made by
// others show. Call it after the guest has waited.
func (f *FS) Forget() {
	for len(f.held) > 0 {
		f.dropOldest()
	}
	clear(f.known)
	f.listed = listedNames{}
}

func (f *FS) dropOldest() {
	n := f.held[0]
	_ = n.root.Close() // a folder has nothing to flush
	n.root = nil
	f.held = slices.Delete(f.held, 0, 1)
}

// remember notes a folder that was just looked up, and returns the node to use
// for it, which may already be open.
func (f *FS) remember(n *node) *node {
	if old := f.known[n.guest]; old != nil {
		if old.info == nil || sameFile(old.info, n.info) {
			old.info = n.info
			return old
		}
		f.Forget()
	}
	if len(f.known) >= maxKnown {
		clear(f.known)
	}
	f.known[n.guest] = n
	return n
}

// enter returns the open form of a host folder, good until the next call.
func (f *FS) enter(n *node) (*folderHandle, Errno) {
	if n.backing != nil {
		n = n.backing
	}
	if n.root != nil {
		return n.root, OK
	}
	open := f.openNested
	if n.top != nil {
		open = f.openTop
	}
	root, errno := open(n)
	if errno != OK {
		return nil, errno
	}
	if len(f.held) >= maxHeld-f.spared {
		f.dropOldest()
	}
	n.root = root
	f.held = append(f.held, n)
	return root, OK
}

func (f *FS) openTop(n *node) (*folderHandle, Errno) {
	host, err := n.top()
	if err != nil {
		return nil, errnoOf(err)
	}
	n.top, n.unborn = constant(host), false
	if n.area == granted && n.info == nil {
		info, errno := inspectGrant(host)
		if errno != OK {
			return nil, errno
		}
		n.info = info
	}
	root, err := openFolder(host)
	if err != nil {
		return nil, errnoOf(err)
	}
	return f.verify(n, root)
}

// inspectGrant describes a granted folder on its first use. Its path had no
// links when the run began, so one that is there now leads somewhere else.
func inspectGrant(host string) (fs.FileInfo, Errno) {
	info, err := statPath(host)
	if err != nil {
		return nil, errnoOf(err)
	}
	if resolved, err := hostfs.Follow(host); err != nil || resolved != filepath.Clean(host) {
		return nil, ENOENT
	}
	return info, OK
}

func (f *FS) openNested(n *node) (*folderHandle, Errno) {
	parent, errno := f.enter(n.folder)
	if errno != OK {
		return nil, errno
	}
	root, err := parent.openFolder(hostName(n.name()))
	if err != nil {
		clear(f.known)
		return nil, errnoOf(err)
	}
	return f.verify(n, root)
}

// verify makes sure that root is the folder that was checked, and not the
// target of a link that has replaced it.
func (f *FS) verify(n *node, root *folderHandle) (*folderHandle, Errno) {
	info, err := root.Stat()
	if err == nil && (n.info == nil || sameFile(n.info, info)) {
		n.info = info
		return root, OK
	}
	_ = root.Close()
	clear(f.known)
	if err != nil {
		return nil, errnoOf(err)
	}
	return nil, ENOENT
}

// locate returns an open folder and the host's name for n in it.
func (f *FS) locate(n *node) (*folderHandle, string, Errno) {
	if n.overlaid {
		if n = n.backing; n == nil {
			return nil, "", ENOENT
		}
	}
	if n.top != nil {
		root, errno := f.enter(n)
		return root, ".", errno
	}
	root, errno := f.enter(n.folder)
	return root, hostName(n.name()), errno
}

// refresh reads a host node's metadata, without following a link.
func (f *FS) refresh(n *node) Errno {
	root, name, errno := f.locate(n)
	if errno != OK {
		return errno
	}
	info, err := root.Lstat(name)
	if err != nil {
		return errnoOf(err)
	}
	n.info, n.kind = info, kindOf(hostfs.Type(info))
	return OK
}

// forgetFolder forgets an empty folder, through whichever mount it was seen.
func (f *FS) forgetFolder(n *node) {
	name, whole := hostfs.Fold(filepath.Base(n.host)), hostfs.Fold(n.host)
	same := func(other *node) bool { // the name first, as a long path is slow to fold
		return hostfs.Fold(filepath.Base(other.host)) == name && hostfs.Fold(other.host) == whole
	}
	maps.DeleteFunc(f.known, func(_ string, other *node) bool { return same(other) })
	f.held = slices.DeleteFunc(f.held, func(other *node) bool {
		if !same(other) {
			return false
		}
		_ = other.root.Close()
		other.root = nil
		return true
	})
}
