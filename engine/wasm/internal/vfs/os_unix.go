//go:build unix

package vfs

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openFlags keep an open harmless when a FIFO or a terminal takes the place of
// the file that was checked.
const openFlags = syscall.O_NONBLOCK | syscall.O_NOCTTY

var hostErrnos = map[syscall.Errno]Errno{
	syscall.EBUSY:        EBUSY,
	syscall.EDQUOT:       ENOSPC,
	syscall.EFBIG:        EFBIG,
	syscall.EILSEQ:       EILSEQ,
	syscall.EINVAL:       EINVAL,
	syscall.EISDIR:       EISDIR,
	syscall.ELOOP:        ELOOP,
	syscall.EMFILE:       EMFILE,
	syscall.ENAMETOOLONG: ENAMETOOLONG,
	syscall.ENFILE:       EMFILE,
	syscall.ENOSPC:       ENOSPC,
	syscall.ENOTDIR:      ENOTDIR,
	syscall.ENOTEMPTY:    ENOTEMPTY,
	syscall.EPERM:        EPERM,
	syscall.EROFS:        EROFS,
	syscall.EXDEV:        EXDEV,
}

func detailsOf(info fs.FileInfo) details {
	st := info.Sys().(*syscall.Stat_t)
	accessed, changed := statTimes(st)
	//nolint:unconvert // The widths of these fields differ between systems.
	return details{
		id:        fileID{uint64(st.Dev), uint64(st.Ino)},
		links:     uint64(st.Nlink),
		allocated: int64(st.Blocks) * 512,
		accessed:  accessed.Nano(),
		changed:   changed.Nano(),
	}
}

func idOfFile(_ *os.File, info fs.FileInfo) fileID { return detailsOf(info).id }

func (f *FS) idOf(n *node) fileID { return detailsOf(n.info).id }

func setFileTimes(file *os.File, accessed, modified time.Time) error {
	return unix.Futimes(int(file.Fd()), []unix.Timeval{
		unix.NsecToTimeval(accessed.UnixNano()),
		unix.NsecToTimeval(modified.UnixNano()),
	})
}

// openListing opens a folder for reading. A file that knows it came from a
// root would stat every entry, so this returns a plain duplicate.
func openListing(root *os.Root) (*os.File, error) {
	dir, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	fd, err := unix.FcntlInt(dir.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), root.Name()), nil
}
