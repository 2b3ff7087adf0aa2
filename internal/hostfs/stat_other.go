//go:build !unix

package hostfs

import (
	"io/fs"
	"os"
)

// makePrivate has nothing to do: on Windows each user has their own temp folder.
func makePrivate(*os.Root) error { return nil }

// SharedInode reports no file as shared, since a FileInfo has no link count here.
func SharedInode(fs.FileInfo) (inode uint64, shared bool) { return 0, false }
