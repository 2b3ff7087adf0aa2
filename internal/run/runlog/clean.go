package runlog

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"time"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Removed counts what [Clean] deleted.
type Removed struct {
	Logs  int
	Bytes int64
}

// Clean deletes the logs that were last written before cutoff, and the folders
// that this leaves empty. It touches nothing that is not named and placed as a
// log, and follows no link. It goes on after a failure.
func Clean(roots []Root, cutoff time.Time) (Removed, error) {
	c := cleaner{cutoff: cutoff, logName: regexp.MustCompile(`^[0-9a-z]{8,9}-[0-9a-f]{8}\.log$`)}
	for _, root := range roots {
		// A root that cannot be opened is one that no run could log to either.
		if dir, err := root.descend(hostfs.OpenDir, nil); err == nil {
			for _, entry := range c.list(dir) {
				c.session(dir, entry.Name())
			}
			_ = dir.Close()
		}
	}
	return c.removed, c.err
}

type cleaner struct {
	cutoff  time.Time
	logName *regexp.Regexp
	removed Removed
	err     error
}

func (c *cleaner) list(dir *os.Root) []fs.DirEntry {
	entries, err := fs.ReadDir(dir.FS(), ".")
	c.note(err)
	return entries
}

func (c *cleaner) note(err error) {
	if c.err == nil && !errors.Is(err, fs.ErrNotExist) {
		c.err = err
	}
}

func (c *cleaner) session(root *os.Root, name string) {
	session, err := hostfs.OpenDir(root, name)
	if err != nil {
		return
	}
	// Remove leaves alone a folder that still holds something.
	emptied := c.logs(session) && session.Remove(computeDir) == nil
	_ = session.Close()
	if emptied {
		_ = root.Remove(name)
	}
}

// logs reports whether it deleted any.
func (c *cleaner) logs(session *os.Root) bool {
	dir, err := hostfs.OpenDir(session, computeDir)
	if err != nil {
		return false
	}
	defer dir.Close()
	before := c.removed.Logs
	for _, entry := range c.list(dir) {
		if !c.logName.MatchString(entry.Name()) {
			continue
		}
		info, err := dir.Lstat(entry.Name())
		if err == nil && info.Mode().IsRegular() && info.ModTime().Before(c.cutoff) {
			if err = dir.Remove(entry.Name()); err == nil {
				c.removed.Logs++
				c.removed.Bytes += info.Size()
			}
		}
		c.note(err)
	}
	return c.removed.Logs > before
}
