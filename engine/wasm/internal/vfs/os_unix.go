//go:build unix

package vfs

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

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

// statInfo is the [fs.FileInfo] of every node. It has no name.
type statInfo struct{ unix.Stat_t }

func (*statInfo) Name() string         { return "" }
func (s *statInfo) Size() int64        { return s.Stat_t.Size }
func (s *statInfo) ModTime() time.Time { return time.Unix(s.Mtim.Unix()) }
func (s *statInfo) IsDir() bool        { return s.Mode().IsDir() }
func (s *statInfo) Sys() any           { return &s.Stat_t }

func (s *statInfo) Mode() fs.FileMode {
	mode := fs.FileMode(s.Stat_t.Mode).Perm()
	switch s.Stat_t.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return mode
	case unix.S_IFDIR:
		return mode | fs.ModeDir
	case unix.S_IFLNK:
		return mode | fs.ModeSymlink
	}
	return mode | fs.ModeIrregular
}

// statPath is [os.Stat].
func statPath(path string) (fs.FileInfo, error) {
	info := new(statInfo)
	return info, retry(func() error { return unix.Stat(path, &info.Stat_t) })
}

//nolint:unconvert // The widths of these fields differ between systems.
func detailsOf(info fs.FileInfo) details {
	st := info.(*statInfo)
	return details{
		id:        fileID{uint64(st.Dev), uint64(st.Ino)},
		links:     uint64(st.Nlink),
		allocated: int64(st.Blocks) * 512,
		accessed:  st.Atim.Nano(),
		changed:   st.Ctim.Nano(),
	}
}

func sameFile(a, b fs.FileInfo) bool {
	return a != nil && b != nil && detailsOf(a).id == detailsOf(b).id
}

//nolint:unconvert // As in detailsOf.
func idOfFile(_ *os.File, info fs.FileInfo) fileID {
	st := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(st.Dev), uint64(st.Ino)}
}

func (f *FS) idOf(n *node) fileID { return detailsOf(n.info).id }
