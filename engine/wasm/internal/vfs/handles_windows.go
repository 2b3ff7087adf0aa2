package vfs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// folderHandle is an open host folder. A link that takes a name's place between its
// check and a call can lead elsewhere in the folder, but never out of it.
type folderHandle struct{ *os.Root }

// fileHandle is an open host file.
type fileHandle struct{ *os.File }

// asFolder ends a path that must name a folder.
const asFolder = `\.`

// openFolder opens a folder by its host path, which may have links.
func openFolder(path string) (*folderHandle, error) {
	root, err := os.OpenRoot(path + asFolder)
	return &folderHandle{root}, err
}

func (h *folderHandle) openFolder(name string) (*folderHandle, error) {
	root, err := h.OpenRoot(name + asFolder)
	return &folderHandle{root}, err
}

func (h *folderHandle) openFile(name string, flags int) (*fileHandle, error) {
	file, err := h.OpenFile(name, flags, 0o666)
	return &fileHandle{file}, err
}

func (h *folderHandle) openListing() (*os.File, error) { return h.Open(".") }

func (h *folderHandle) Stat() (fs.FileInfo, error) { return h.Root.Stat(".") }

func (h *folderHandle) remove(name string, _ Kind) error { return h.Remove(name) }

func (h *folderHandle) givesSecondNames() bool { return hostfs.GivesSecondNames(h.Root) }

func (h *fileHandle) id(info fs.FileInfo) fileID { return idOfFile(h.File, info) }

var reOpenFile = windows.NewLazySystemDLL("kernel32.dll").NewProc("ReOpenFile")

// setTimes takes a second handle, because one that is open for reading may not set times.
func (h *fileHandle) setTimes(accessed, modified time.Time) error {
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	opened, _, err := reOpenFile.Call(h.Fd(), windows.FILE_WRITE_ATTRIBUTES, shared, 0)
	handle := windows.Handle(opened)
	if handle == windows.InvalidHandle {
		return err
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	a, m := windows.NsecToFiletime(accessed.UnixNano()), windows.NsecToFiletime(modified.UnixNano())
	return windows.SetFileTime(handle, nil, &a, &m)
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

// linkOnHost gives a file another name in its mount.
func (f *FS) linkOnHost(src, dst *node) Errno {
	root, errno := f.enter(dst.mount)
	if errno != OK {
		return errno
	}
	return errnoOf(root.Link(hostPath(src, src.mount), hostPath(dst, dst.mount)))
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

// hostPath spells n for the host, relative to a folder above it.
func hostPath(n, dir *node) string {
	rest, _ := Below(n.host, dir.host)
	names := strings.Split(rest, "/")
	for i, name := range names {
		names[i] = hostName(name)
	}
	return strings.Join(names, "/")
}
