package hostfs

import "golang.org/x/sys/unix"

const zfsMagic = 0x2fc12fc1

// hasOnlyListedNames reports whether a file system is known to find a file only
// under the name that it lists, apart from what [Fold] allows for.
func hasOnlyListedNames(fs *unix.Statfs_t) bool {
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, zfsMagic,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.RAMFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC,
		unix.SQUASHFS_MAGIC, unix.EROFS_SUPER_MAGIC_V1, unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.AUTOFS_SUPER_MAGIC:
		return true
	}
	return false
}
