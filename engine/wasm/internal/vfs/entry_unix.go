//go:build unix

package vfs

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The calls in this file act on a name in an open folder, and follow no link.
// Those of os.Root would follow one that has just taken a checked name's place,
// to a hidden or read-only file under the same root.

func chmodEntry(root *os.Root, name string, mode fs.FileMode) error {
	return withDescriptor(root, func(dir int) error {
		err := unix.Fchmodat(dir, name, uint32(mode), unix.AT_SYMLINK_NOFOLLOW)
		if err == nil || errors.Is(err, unix.ENOENT) {
			return err
		}
		// Linux lacks that call before 6.6, and container filters may deny it.
		fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC|openFlags, 0)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(fd) }()
		return unix.Fchmod(fd, uint32(mode))
	})
}

func setEntryTimes(root *os.Root, name string, accessed, modified time.Time) error {
	times := []unix.Timespec{unix.NsecToTimespec(accessed.UnixNano()), unix.NsecToTimespec(modified.UnixNano())}
	return withDescriptor(root, func(dir int) error {
		return unix.UtimesNanoAt(dir, name, times, unix.AT_SYMLINK_NOFOLLOW)
	})
}

func (f *FS) renameOnHost(src, dst *node) Errno {
	var dirs [2]int
	for i, n := range []*node{src, dst} {
		root, errno := f.enter(n.folder)
		if errno != OK {
			return errno
		}
		dir, err := root.Open(".")
		if err != nil {
			return errnoOf(err)
		}
		defer func() { _ = dir.Close() }()
		dirs[i] = int(dir.Fd())
	}
	return errnoOf(unix.Renameat(dirs[0], src.name(), dirs[1], dst.name()))
}

func withDescriptor(root *os.Root, use func(dir int) error) error {
	dir, err := root.Open(".")
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return use(int(dir.Fd()))
}
