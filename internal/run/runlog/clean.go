package runlog

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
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
	var c cleaner
	for _, root := range roots {
		c.prune(root, cutoff, math.MaxInt64, func(string) bool { return false })
	}
	return c.removed, c.err
}

var logName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-z]{8,9}-[0-9a-f]{8}\.(log|files|patch)$`) })

// block is what a file system commonly gives to the smallest file, and to a folder.
const block = 4096

// onDisk is the room that a log takes. So a cap on that bounds their number too.
func onDisk(size int64) int64 { return max(block, (size+block-1)/block*block) }

type stored struct {
	session, name string
	size          int64
	written       time.Time
}

type cleaner struct {
	removed Removed
	err     error
}

// prune deletes the logs of a root that were last written before cutoff, and the
// oldest of the rest until they fit in room. It returns how many it found.
func (c *cleaner) prune(root Root, cutoff time.Time, room int64, spare func(name string) bool) (found int) {
	dir, err := root.descend(hostfs.OpenDir, nil)
	if err != nil {
		return 0 // no run could log there either
	}
	defer dir.Close()
	var logs []stored
	for _, session := range c.list(dir) {
		inSession(dir, session.Name(), func(folder *os.Root) {
			for _, entry := range c.list(folder) {
				if !logName().MatchString(entry.Name()) {
					continue
				}
				info, err := folder.Lstat(entry.Name())
				switch isShelf := strings.HasSuffix(entry.Name(), filesSuffix); {
				case err != nil:
					c.note(err)
				case isShelf && info.IsDir():
					logs = append(logs, stored{session.Name(), entry.Name(), shelfSize(folder, entry.Name()), info.ModTime()})
				case !isShelf && info.Mode().IsRegular():
					logs = append(logs, stored{session.Name(), entry.Name(), info.Size(), info.ModTime()})
				}
			}
		})
	}
	slices.SortFunc(logs, func(a, b stored) int { return b.written.Compare(a.written) })
	doomed, kept := map[string][]stored{}, map[string]bool{}
	for _, log := range logs {
		if room -= onDisk(log.size); !kept[log.session] {
			room -= 2 * block
		}
		if spare(log.name) || room >= 0 && !log.written.Before(cutoff) {
			kept[log.session] = true
		} else {
			doomed[log.session] = append(doomed[log.session], log)
		}
	}
	for session, logs := range doomed {
		c.remove(dir, session, logs)
	}
	return len(logs)
}

func (c *cleaner) remove(root *os.Root, session string, logs []stored) {
	inSession(root, session, func(folder *os.Root) {
		for _, log := range logs {
			err := folder.RemoveAll(log.name)
			if c.note(err); err == nil {
				c.removed.Logs++
				c.removed.Bytes += log.size
			}
		}
	})
	// Remove leaves alone a folder that still holds something.
	if root.Remove(filepath.Join(session, computeDir)) == nil {
		_ = root.Remove(session)
	}
}

// inSession calls use with the folder of a session's logs, if it has one.
func inSession(root *os.Root, name string, use func(*os.Root)) {
	session, err := hostfs.OpenDir(root, name)
	if err != nil {
		return
	}
	defer session.Close()
	if folder, err := hostfs.OpenDir(session, computeDir); err == nil {
		defer folder.Close()
		use(folder)
	}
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
