//go:build unix

package vfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// folderHandle is an open host folder. Its methods act on one name in it, and follow
// no link. Those of [os.Root] would follow one that has just taken a checked name's
// place, to a hidden or read-only file under the same root, and take more system calls.
type folderHandle struct{ descriptor }

// fileHandle is an open host file. Unlike an [os.File], it is not offered to Go's poller.
type fileHandle struct {
	descriptor
	size int64 // as last seen
}

// descriptor is a number of the host's, or -1 once it is closed.
type descriptor struct{ fd int }

func (d *descriptor) Close() error {
	fd := d.fd
	d.fd = -1
	return unix.Close(fd)
}

func (d *descriptor) Stat() (fs.FileInfo, error) {
	info := new(statInfo)
	return info, retry(func() error { return unix.Fstat(d.fd, &info.Stat_t) })
}

// retry repeats a call that a signal has cut short, as happens on network file systems.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// at is retry for a call on a name. It is the backstop against one that leads out of the folder.
func (*folderHandle) at(name string, call func() error) error {
	if name == ".." || strings.Contains(name, "/") {
		return unix.EINVAL
	}
	return retry(call)
}

const folderFlags = unix.O_RDONLY | unix.O_DIRECTORY

// openFolder opens a folder by its host path, which may have links.
func openFolder(path string) (*folderHandle, error) {
	dir := new(folderHandle)
	return dir, retry(func() (err error) {
		dir.fd, err = unix.Open(path, folderFlags|unix.O_CLOEXEC, 0)
		return err
	})
}

// open stays harmless when a link, a FIFO or a terminal has taken the place of what was checked.
func (h *folderHandle) open(name string, flags int) (d descriptor, err error) {
	err = h.at(name, func() (err error) {
		d.fd, err = unix.Openat(h.fd, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0o666)
		return err
	})
	if errors.Is(err, unix.ELOOP) {
		err = unix.ENOENT
	}
	return d, err
}

func (h *folderHandle) openFolder(name string) (*folderHandle, error) {
	d, err := h.open(name, folderFlags)
	return &folderHandle{d}, err
}

func (h *folderHandle) openFile(name string, flags int) (*fileHandle, error) {
	d, err := h.open(name, flags)
	return &fileHandle{descriptor: d}, err
}

// openListing opens the folder again, to be read from its start.
func (h *folderHandle) openListing() (*os.File, error) {
	var fd int
	if err := retry(func() (err error) {
		fd, err = unix.Openat(h.fd, ".", folderFlags|unix.O_CLOEXEC, 0)
		return err
	}); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "."), nil
}

func (h *folderHandle) Lstat(name string) (fs.FileInfo, error) {
	info := new(statInfo)
	return info, h.at(name, func() error { return unix.Fstatat(h.fd, name, &info.Stat_t, unix.AT_SYMLINK_NOFOLLOW) })
}

func (h *folderHandle) Readlink(name string) (string, error) {
	var text [MaxPath + 1]byte
	var n int
	if err := h.at(name, func() (err error) {
		n, err = unix.Readlinkat(h.fd, name, text[:])
		return err
	}); err != nil {
		return "", err
	}
	if n > MaxPath {
		return "", unix.ENAMETOOLONG
	}
	return string(text[:n]), nil
}

func (h *folderHandle) Mkdir(name string, mode fs.FileMode) error {
	return h.at(name, func() error { return unix.Mkdirat(h.fd, name, uint32(mode)) })
}

func (h *folderHandle) remove(name string, kind Kind) error {
	flags := 0
	if kind == Directory {
		flags = unix.AT_REMOVEDIR
	}
	return h.at(name, func() error { return unix.Unlinkat(h.fd, name, flags) })
}

func (h *folderHandle) Chmod(name string, mode fs.FileMode) error {
	err := h.at(name, func() error { return unix.Fchmodat(h.fd, name, uint32(mode), unix.AT_SYMLINK_NOFOLLOW) })
	if err == nil || errors.Is(err, unix.ENOENT) {
		return err
	}
	// Linux lacks that call before 6.6, and container filters may deny it.
	file, err := h.openFile(name, unix.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return file.Chmod(mode)
}

// Chtimes keeps the time of access if it is given none.
func (h *folderHandle) Chtimes(name string, accessed, modified time.Time) error {
	times := []unix.Timespec{unix.NsecToTimespec(accessed.UnixNano()), unix.NsecToTimespec(modified.UnixNano())}
	if accessed.IsZero() {
		var st unix.Stat_t
		if err := h.at(name, func() error { return unix.Fstatat(h.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) }); err != nil {
			return err
		}
		times[0] = st.Atim
	}
	return h.at(name, func() error { return unix.UtimesNanoAt(h.fd, name, times, unix.AT_SYMLINK_NOFOLLOW) })
}

func (h *folderHandle) givesSecondNames() bool { return hostfs.DescriptorGivesSecondNames(h.fd) }

func (f *FS) renameOnHost(src, dst *node) Errno { return f.between(src, dst, unix.Renameat) }

func (f *FS) linkOnHost(src, dst *node) Errno {
	return f.between(src, dst, func(from int, name string, to int, other string) error { return unix.Linkat(from, name, to, other, 0) })
}

// between makes a call on two names, each in its folder.
func (f *FS) between(src, dst *node, call func(from int, name string, to int, other string) error) Errno {
	from, errno := f.enter(src.folder)
	if errno != OK {
		return errno
	}
	if dst.folder != src.folder { // to enter which may close the first
		var err error
		if from, err = from.openFolder("."); err != nil {
			return errnoOf(err)
		}
		defer func() { _ = from.Close() }()
	}
	to, errno := f.enter(dst.folder)
	if errno != OK {
		return errno
	}
	return errnoOf(from.at(src.name(), func() error {
		return to.at(dst.name(), func() error { return call(from.fd, src.name(), to.fd, dst.name()) })
	}))
}

func (h *fileHandle) Stat() (fs.FileInfo, error) {
	info, err := h.descriptor.Stat()
	h.size = info.Size()
	return info, err
}

// ReadAt takes a read that falls short just where the file was seen to end for its end.
func (h *fileHandle) ReadAt(p []byte, offset int64) (done int, err error) {
	for done < len(p) {
		switch n, err := unix.Pread(h.fd, p[done:], offset+int64(done)); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return done, err
		default:
			if done += n; done < len(p) && (n == 0 || offset+int64(done) == h.size) {
				return done, io.EOF
			}
		}
	}
	return done, nil
}

func (h *fileHandle) Write(p []byte) (int, error) {
	return writeAll(p, func(done int) (int, error) { return unix.Write(h.fd, p[done:]) })
}

func (h *fileHandle) WriteAt(p []byte, offset int64) (int, error) {
	return writeAll(p, func(done int) (int, error) { return unix.Pwrite(h.fd, p[done:], offset+int64(done)) })
}

func writeAll(p []byte, write func(done int) (int, error)) (done int, err error) {
	for done < len(p) {
		switch n, err := write(done); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return done, err
		case n == 0:
			return done, io.ErrShortWrite
		default:
			done += n
		}
	}
	return done, nil
}

func (h *fileHandle) Seek(offset int64, whence int) (int64, error) {
	return unix.Seek(h.fd, offset, whence)
}

func (h *fileHandle) Truncate(size int64) error {
	return retry(func() error { return unix.Ftruncate(h.fd, size) })
}

func (h *fileHandle) Chmod(mode fs.FileMode) error {
	return retry(func() error { return unix.Fchmod(h.fd, uint32(mode)) })
}

// Sync goes by way of an [os.File], which knows what it takes on macOS.
func (h *fileHandle) Sync() error {
	fd, err := unix.FcntlInt(uintptr(h.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "")
	return errors.Join(file.Sync(), file.Close())
}

func (h *fileHandle) setTimes(accessed, modified time.Time) error {
	return unix.Futimes(h.fd, []unix.Timeval{unix.NsecToTimeval(accessed.UnixNano()), unix.NsecToTimeval(modified.UnixNano())})
}

func (*fileHandle) id(info fs.FileInfo) fileID { return detailsOf(info).id }
