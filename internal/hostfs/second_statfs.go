//go:build linux || darwin

package hostfs

import (
	"os"

	"golang.org/x/sys/unix"
)

// GivesSecondNames reports whether a folder's file system may find a file under
// a name that it does not list, as NTFS and FAT do, and whatever can stand before them.
func GivesSecondNames(dir *os.Root) bool {
	file, err := dir.Open(".")
	if err != nil {
		return true
	}
	defer file.Close()
	return DescriptorGivesSecondNames(int(file.Fd()))
}

// DescriptorGivesSecondNames is [GivesSecondNames] for an open descriptor.
func DescriptorGivesSecondNames(fd int) bool {
	var fs unix.Statfs_t
	return unix.Fstatfs(fd, &fs) != nil || !hasOnlyListedNames(&fs)
}

func maySecondName(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) != nil || !hasOnlyListedNames(&fs)
}
