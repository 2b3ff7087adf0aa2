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
	var fs unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &fs) != nil || !hasOnlyListedNames(&fs)
}

func maySecondName(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) != nil || !hasOnlyListedNames(&fs)
}
