//go:build unix

package cache

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// checkPrivate returns an error if another user could change dir, or replace
// it through its parent, root.
func checkPrivate(root, dir string) error {
	me := uint32(os.Geteuid())
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if owner := ownerOf(info); owner != me && owner != 0 {
		return fmt.Errorf("%s belongs to another user", root)
	}
	// A umask of 002 goes with a group of the user's own, whose id is the process's.
	shared := info.Mode()&0o002 != 0 || (info.Mode()&0o020 != 0 && int(info.Sys().(*syscall.Stat_t).Gid) != os.Getegid())
	if shared && info.Mode()&fs.ModeSticky == 0 {
		return fmt.Errorf("other users can write to %s", root)
	}
	if info, err = os.Lstat(dir); err != nil {
		return err
	}
	switch {
	case !info.IsDir():
		return fmt.Errorf("%s is not a folder", dir)
	case ownerOf(info) != me:
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode()&0o022 != 0:
		return fmt.Errorf("other users can write to %s", dir)
	}
	return nil
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }
