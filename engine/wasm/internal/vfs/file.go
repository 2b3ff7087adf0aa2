package vfs

import (
	"errors"
	"io"
	"math"
)

// File is an open file, folder or device. It has no position, and leaves it to
// the caller to allow only what the file was opened for.
type File struct {
	fs   *FS
	node *node
	path string // follows renames

	data io.ReaderAt // the contents of a library file

	host        *fileHandle
	appends     bool
	hostAppends bool // the host's descriptor does that itself
	id          fileID
	account     *account
	original    *original // set while it is read in place under the overlay
}

// Path returns the file's absolute guest path, without links.
func (file *File) Path() string { return file.path }

// Kind returns the file's type.
func (file *File) Kind() Kind { return file.node.kind }

// Device returns the device that the file stands for, if any.
func (file *File) Device() Device { return file.node.device }

// Close releases the file.
func (file *File) Close() Errno { return errnoOf(file.release()) }

func (file *File) release() error {
	if _, open := file.fs.files[file]; !open {
		return nil
	}
	delete(file.fs.files, file)
	if file.account != nil {
		file.account.opens--
		file.fs.disk.settle(file.account)
		if file.account.removed && file.account.opens == 0 {
			delete(file.fs.overrides, file.id)
		}
	}
	if file.host == nil {
		return nil
	}
	return file.host.Close()
}

// Stat describes the file.
func (file *File) Stat() (Stat, Errno) {
	if file.Kind() == Directory {
		return file.fs.Stat("/", file.path, false)
	}
	if file.host == nil {
		return plainStat(file.node), OK
	}
	info, err := file.host.Stat()
	if err != nil {
		return Stat{}, errnoOf(err)
	}
	return file.fs.hostStat(file.node, info, file.id), OK
}

// ReadAt fills p from a regular file, falling short only at its end. The offset
// must not be negative.
func (file *File) ReadAt(p []byte, offset int64) (int, Errno) {
	from := file.data
	if file.host != nil {
		from = file.host
	} else if from == nil {
		return 0, OK
	}
	n, err := from.ReadAt(p, offset)
	if n > 0 || errors.Is(err, io.EOF) {
		return n, OK
	}
	return 0, errnoOf(err)
}

// AtEnd is the offset that makes [File.WriteAt] append.
const AtEnd = -1

// WriteAt writes p, or nothing if p would pass the disk limit. It returns the
// bytes written and the offset after them.
func (file *File) WriteAt(p []byte, offset int64) (n int, end int64, errno Errno) {
	if errno := file.own(math.MaxInt64); errno != OK {
		return 0, 0, errno
	}
	size, errno := file.length()
	if errno != OK {
		return 0, 0, errno
	}
	if offset == AtEnd || file.appends {
		offset = size
	}
	if offset > math.MaxInt64/2 {
		return 0, 0, EFBIG
	}
	end = offset + int64(len(p))
	overwritten := max(0, min(end, file.account.base)-offset)
	if errno := file.fs.disk.resize(file.account, max(size, end), overwritten); errno != OK {
		return 0, 0, errno
	}
	var err error
	if file.hostAppends {
		n, err = file.host.Write(p)
	} else {
		n, err = file.host.WriteAt(p, offset)
	}
	if err != nil {
		file.recount()
	}
	return n, offset + int64(n), errnoOf(err)
}

// Truncate sets the file's length.
func (file *File) Truncate(size int64) Errno {
	switch {
	case file.account == nil && file.original == nil || size < 0:
		return EINVAL
	case size > math.MaxInt64/2:
		return EFBIG
	}
	if errno := file.own(size); errno != OK {
		return errno
	}
	if errno := file.fs.disk.resize(file.account, size, 0); errno != OK {
		return errno
	}
	err := file.host.Truncate(size)
	if err != nil {
		file.recount()
	}
	return errnoOf(err)
}

func (file *File) length() (int64, Errno) {
	if file.account == nil {
		return 0, EBADF
	}
	size, err := file.host.Seek(0, io.SeekEnd)
	return size, errnoOf(err)
}

// recount corrects the charge after the host refused a change.
func (file *File) recount() {
	if size, errno := file.length(); errno == OK {
		file.fs.disk.resize(file.account, size, 0)
	}
}

// Sync commits a granted file to storage. The run's own files do not outlive
// it, so for them there is nothing to do.
func (file *File) Sync() Errno {
	if file.account == nil || file.node.area != granted || file.node.overlaid {
		return OK
	}
	return errnoOf(file.host.Sync())
}
