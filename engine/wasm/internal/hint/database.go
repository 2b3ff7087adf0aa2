package hint

import (
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

const databaseMagic = "SQLite format 3\x00"

// probedDatabase returns the database that a refusal concerns, if SQLite may have
// met it by only reading: it asks to write to a database and its log before it
// settles for less.
func probedDatabase(files *vfs.FS, r vfs.Refusal) (name string, ok bool) {
	if r.Why != vfs.ReadOnly {
		return "", false
	}
	name = strings.TrimSuffix(r.Path, "-wal")
	if stat, errno := files.Stat("/", name, true); errno != vfs.OK || stat.Size < int64(len(databaseMagic)) {
		return "", false
	}
	file, errno := files.Open("/", name, vfs.Flags{Read: true, Follow: true})
	if errno != vfs.OK {
		return "", false
	}
	defer file.Close()
	head := make([]byte, len(databaseMagic))
	n, _ := file.ReadAt(head, 0)
	return name, string(head[:n]) == databaseMagic
}

// forDatabase explains a refused write by the read-only database opened last.
func forDatabase(files *vfs.FS, refusals []vfs.Refusal) string {
	for _, refusal := range refusals {
		if name, ok := probedDatabase(files, refusal); ok {
			return forRefusal(files, vfs.Refusal{Path: name, Why: vfs.ReadOnly})
		}
	}
	return ""
}
