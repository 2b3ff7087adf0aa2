package vfs

import (
	"os"
	"strings"
	"unicode/utf8"
)

// Flags say how to open a file.
type Flags struct {
	Read, Write, Append         bool
	Create, Exclusive, Truncate bool
	Directory                   bool // fail unless it is a folder
	Follow                      bool // follow a link in the last place
}

// Open opens a regular file, a folder or a device.
func (f *FS) Open(from, name string, flags Flags) (*File, Errno) {
	slashed := strings.HasSuffix(name, "/")
	exclusive := flags.Create && flags.Exclusive
	if flags.Create && flags.Directory {
		return nil, EINVAL
	}
	n, errno := f.resolve(from, name, (flags.Follow || slashed) && !exclusive)
	changes := flags.Write || flags.Truncate
	switch {
	case errno != OK:
		return nil, errno
	case flags.Create && slashed:
		return nil, EISDIR
	case n.missing && !flags.Create:
		return nil, f.absent(n, "")
	case n.missing:
		file, errno := f.create(n, flags)
		if errno == EEXIST && !exclusive { // someone else was quicker
			flags.Create = false
			return f.Open(from, name, flags)
		}
		return file, errno
	case exclusive:
		return nil, EEXIST
	case n.kind == Link:
		return nil, ELOOP
	case n.kind == Directory && (changes || flags.Create):
		return nil, EISDIR
	case n.kind != Directory && (flags.Directory || slashed):
		return nil, ENOTDIR
	case n.kind == Directory || n.device != NoDevice:
		return f.track(&File{node: n}), OK
	case n.kind != Regular:
		return nil, EACCES
	}
	if changes {
		if errno := f.mayChange(n); errno != OK {
			return nil, errno
		}
	}
	if n.overlaid {
		return f.openInOverlay(n, flags)
	}
	if n.entry == nil {
		return f.openExisting(n, flags)
	}
	data, err := n.entry.contents()
	if err != nil {
		return nil, EIO
	}
	return f.track(&File{node: n, data: data}), OK
}

func (f *FS) track(file *File) *File {
	file.fs, file.path = f, file.node.guest
	f.files[file] = struct{}{}
	return file
}

func (f *FS) writable(n *node) bool {
	return n.area == private || n.overlaid || (n.area == granted && f.guard().access(n.host) == writable)
}

// Writable returns EROFS if the rules keep the guest from changing a path.
func (f *FS) Writable(from, name string) Errno {
	n, errno := f.find(from, name, true)
	if errno == OK && n.device == NoDevice && !f.writable(n) {
		return EROFS
	}
	return errno
}

func (f *FS) mayChange(n *node) Errno {
	if f.writable(n) {
		return OK
	}
	if n.device == NoDevice { // SQLite tries to change the mode of /dev/null, its empty log
		f.refuse(n.guest, ReadOnly)
	}
	return EROFS
}

// mayPlace checks that the guest may put something at n.
func (f *FS) mayPlace(n *node, isDir bool) Errno {
	if errno := f.mayChange(n); errno != OK {
		return errno
	}
	if n.hidden || f.hides(n, isDir) {
		f.refuse(n.guest, Hidden)
		return EACCES
	}
	if n.missing && !utf8.ValidString(n.name()) {
		return EILSEQ
	}
	return OK
}

func (f *FS) create(n *node, flags Flags) (*File, Errno) {
	if errno := f.mayPlace(n, false); errno != OK {
		return nil, errno
	}
	if n.overlaid {
		return f.createInOverlay(n, flags)
	}
	if errno := f.disk.take(f.disk.entry()); errno != OK {
		return nil, errno
	}
	file, errno := f.openHost(n, flags, os.O_CREATE|os.O_EXCL)
	if errno != OK {
		f.disk.used -= f.disk.entry()
		return nil, errno
	}
	f.listed.add(n)
	delete(f.overrides, file.id)
	file.account = f.disk.created(file.id)
	file.account.opens++
	return file, OK
}

// openExisting truncates only once the file has proved to be the one checked.
func (f *FS) openExisting(n *node, flags Flags) (*File, Errno) {
	file, errno := f.openHost(n, flags, 0)
	if errno != OK {
		return nil, errno
	}
	changes := flags.Write || flags.Truncate
	if mode := f.overrides[file.id].mode; changes && mode != nil && *mode&0o200 == 0 {
		file.Close()
		return nil, EACCES
	}
	if f.writable(n) { // a reader, too, keeps a removed file on the disk
		file.account = f.disk.existing(file.id, n.info)
		file.account.opens++
	}
	if flags.Truncate {
		if errno := file.Truncate(0); errno != OK {
			file.Close()
			return nil, errno
		}
	}
	return file, OK
}

func (f *FS) openHost(n *node, flags Flags, mode int) (*File, Errno) {
	switch changes := flags.Write || flags.Truncate; {
	case changes && flags.Read:
		mode |= os.O_RDWR
	case changes:
		mode |= os.O_WRONLY
	}
	// Windows cannot truncate a file that is open for appending.
	appends := flags.Append && !onWindows
	if appends {
		mode |= os.O_APPEND
	}
	root, name, errno := f.locate(n)
	if errno != OK {
		return nil, errno
	}
	host, err := root.openFile(name, mode)
	if err != nil {
		return nil, errnoOf(err)
	}
	info, err := host.Stat()
	if err != nil || !info.Mode().IsRegular() || (!n.missing && !sameFile(n.info, info)) {
		_ = host.Close()
		return nil, ENOENT
	}
	n.info, n.kind, n.missing = info, Regular, false
	return f.track(&File{node: n, host: host, id: host.id(info), appends: flags.Append, hostAppends: appends}), OK
}
