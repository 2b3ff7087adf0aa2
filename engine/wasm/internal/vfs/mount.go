package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// Device is a file whose reads and writes the caller of [FS.Open] serves.
type Device uint8

// The devices.
const (
	NoDevice Device = iota
	Null
	Random
	Stdin
	Stdout
	Stderr
)

// Mount puts something at a guest path. The longest mount wins, and the folders
// between one mount and the next are synthetic and read-only.
type Mount struct {
	node node
}

// HostFolder mounts a host folder, subject to the [Rules].
func HostFolder(guest, host string) Mount {
	return Mount{node{guest: guest, kind: Directory, area: granted, host: filepath.ToSlash(host), top: constant(host)}}
}

// HostFile mounts one host file, subject to the [Rules].
func HostFile(guest, host string) Mount {
	folder := HostFolder("", filepath.Dir(host)).node
	return Mount{node{guest: guest, kind: Regular, area: granted, host: filepath.ToSlash(host), folder: &folder}}
}

// Private mounts an empty, writable folder. It calls create for the host path
// when something is first put there.
func Private(guest string, create func() (string, error)) Mount {
	return Mount{node{guest: guest, kind: Directory, area: private, host: guest, top: create, unborn: true}}
}

// Shared mounts a library.
func Shared(guest string, lib *Library) Mount {
	return Mount{node{guest: guest, kind: Directory, entry: lib.top}}
}

// Bytes mounts a read-only file.
func Bytes(guest string, data []byte) Mount {
	entry := &libraryEntry{kind: Regular, size: int64(len(data)), contents: constant[io.ReaderAt](bytes.NewReader(data))}
	return Mount{node{guest: guest, kind: Regular, entry: entry}}
}

// Special mounts a device.
func Special(guest string, device Device) Mount {
	return Mount{node{guest: guest, kind: device.Kind(), device: device}}
}

// Kind returns what the device claims to be. The standard streams are not
// character devices, which libc would take for terminals.
func (d Device) Kind() Kind {
	if d == Null || d == Random {
		return Character
	}
	return Unknown
}

func constant[T any](value T) func() (T, error) {
	return func() (T, error) { return value, nil }
}

type area uint8

const (
	virtual area = iota // not on the host
	private             // the run's own, where no rule applies
	granted
)

// node is a resolved guest path, at which there may be nothing.
type node struct {
	guest   string
	kind    Kind
	area    area
	mount   *node // the mount it lies in; itself for a mount
	missing bool  // nothing that the guest may see is here
	hidden  bool

	entry  *libraryEntry
	device Device
	own    *ownLink

	host   string                 // with forward slashes and the guest's names
	folder *node                  // the host folder that holds it, unless top is set
	top    func() (string, error) // gives the host path of a mounted folder
	unborn bool                   // top has yet to create the folder
	info   fs.FileInfo            // as last seen
	root   *folderHandle          // set while the folder is held open

	overlaid bool  // it lies under the overlay
	backing  *node // what it then stands for, unless it is missing
}

func (n *node) name() string { return path.Base(n.host) }

func (f *FS) mountAll(mounts []Mount) {
	for i := range mounts {
		if n := &mounts[i].node; f.fixed[n.guest] == nil {
			n.mount, f.fixed[n.guest] = n, n
			if n.area == granted {
				f.tops = append(f.tops, n)
			}
		}
	}
	for i := range mounts {
		for guest := parentOf(mounts[i].node.guest); f.fixed[guest] == nil; guest = parentOf(guest) {
			f.addSynthetic(guest)
		}
	}
	if f.fixed["/"] == nil {
		f.addSynthetic("/")
	}
}

func (f *FS) addSynthetic(guest string) {
	n := &node{guest: guest, kind: Directory}
	n.mount, f.fixed[guest] = n, n
}

// parentOf is [path.Dir] for a clean, absolute path.
func parentOf(guest string) string { return guest[:max(1, strings.LastIndexByte(guest, '/'))] }

// mountedIn returns the names of the mounts and synthetic folders in a folder.
func (f *FS) mountedIn(dir *node) []string {
	if f.fixed[dir.guest] != dir {
		return nil
	}
	if f.inner == nil {
		f.inner = map[string][]string{}
		for guest := range f.fixed {
			if guest != "/" {
				f.inner[parentOf(guest)] = append(f.inner[parentOf(guest)], path.Base(guest))
			}
		}
	}
	return f.inner[dir.guest]
}
