//go:build unix

package hostfs

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

func makePrivate(dir *os.Root) error {
	info, err := dir.Stat(".")
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", dir.Name())
	}
	if info.Mode().Perm() != 0o700 {
		return dir.Chmod(".", 0o700)
	}
	return nil
}

// SharedInode returns the inode of a file that has more than one name.
func SharedInode(info fs.FileInfo) (inode uint64, shared bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, false
	}
	return stat.Ino, stat.Nlink > 1
}
