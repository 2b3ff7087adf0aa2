package vfs

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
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
	guest string
	node  node
}

// HostFolder mounts a host folder, subject to the [Rules].
func HostFolder(guest, host string) Mount {
	return Mount{guest, node{kind: Directory, area: granted, host: filepath.ToSlash(host), top: constant(host)}}
}

// HostFile mounts one host file, subject to the [Rules].
func HostFile(guest, host string) Mount {
	folder := HostFolder("", filepath.Dir(host)).node
	return Mount{guest, node{kind: Regular, area: granted, host: filepath.ToSlash(host), folder: &folder}}
}

// Private mounts an empty, writable folder. It calls create for the host path
// when something is first put there.
func Private(guest string, create func() (string, error)) Mount {
	return Mount{guest, node{kind: Directory, area: private, host: guest, top: create, unborn: true}}
}

// Shared mounts a library.
func Shared(guest string, lib *Library) Mount {
	return Mount{guest, node{kind: Directory, entry: lib.top}}
}

// Bytes mounts a read-only file.
func Bytes(guest string, data []byte) Mount {
	entry := &libraryEntry{kind: Regular, size: int64(len(data)), contents: constant[io.ReaderAt](bytes.NewReader(data))}
	return Mount{guest, node{kind: Regular, entry: entry}}
}

// Special mounts a device.
func Special(guest string, device Device) Mount {
	return Mount{guest, node{kind: device.Kind(), device: device}}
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
	mount   *node    // the mount it lies in; itself for a mount
	inner   []string // names of the mounts and synthetic folders in it
	missing bool     // nothing that the guest may see is here
	hidden  bool

	entry  *libraryEntry
	device Device
	own    *ownLink

	host   string                 // with forward slashes and the guest's names
	folder *node                  // the host folder that holds it, unless top is set
	top    func() (string, error) // gives the host path of a mounted folder
	unborn bool                   // top has yet to create the folder
	info   fs.FileInfo            // as last seen
	root   *os.Root               // set while the folder is held open

	overlaid bool  // it lies under the overlay
	backing  *node // what it then stands for, unless it is missing
}

func (n *node) name() string { return path.Base(n.host) }

func (f *FS) mountAll(mounts []Mount) {
	for _, m := range mounts {
		if f.fixed[m.guest] != nil {
			continue
		}
		n := &m.node
		n.guest, n.mount = m.guest, n
		f.fixed[n.guest] = n
		if n.area == granted {
			f.tops = append(f.tops, n)
		}
	}
	if f.fixed["/"] == nil {
		f.addSynthetic("/")
	}
	linked := make(map[string]bool, len(f.fixed))
	for _, m := range mounts {
		for guest := m.guest; guest != "/" && !linked[guest]; guest = path.Dir(guest) {
			linked[guest] = true
			parent := f.fixed[path.Dir(guest)]
			if parent == nil {
				parent = f.addSynthetic(path.Dir(guest))
			}
			parent.inner = append(parent.inner, path.Base(guest))
		}
	}
}

func (f *FS) addSynthetic(guest string) *node {
	n := &node{guest: guest, kind: Directory}
	n.mount = n
	f.fixed[guest] = n
	return n
}
