package hostfs

import "golang.org/x/sys/unix"

// hasOnlyListedNames reports whether a file system is known to find a file only
// under the name that it lists, apart from what [Fold] allows for.
func hasOnlyListedNames(fs *unix.Statfs_t) bool {
	kind := unix.ByteSliceToString(fs.Fstypename[:])
	return kind == "apfs" || kind == "hfs"
}
