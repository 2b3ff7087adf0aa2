package wasi

import (
	"maps"
	"slices"
	"strings"
)

// A rollback takes a guest's caches back and leaves its files as they are. That
// is how SQLite, which trusts its cache in a transaction or in WAL mode, would
// corrupt a database. So a database and its journal count here as one file.

// withoutJournal returns the database's path if path is named as its journal or log is.
func withoutJournal(path string) (database string, isJournal bool) {
	if database, ok := strings.CutSuffix(path, "-journal"); ok {
		return database, true
	}
	return strings.CutSuffix(path, "-wal")
}

// noteChange is called before d's file is written to or cut.
func (s *System) noteChange(d *descriptor) {
	if len(s.saved.changed) == 0 { // as in any single run
		return
	}
	name, _ := withoutJournal(d.file.Path())
	if _, wasOpen := s.saved.changed[name]; wasOpen {
		s.saved.changed[name] = true
	}
}

// revokeJournaled ends reading and writing by the saved descriptors of a changed
// database that had its journal open. The files are then as after a crash, from
// which the next connection recovers.
func (c *checkpoint) revokeJournaled() {
	open, journaled := map[string]bool{}, map[string]bool{}
	for d := range c.descriptors {
		if d.file != nil {
			open[d.file.Path()] = true
		}
	}
	for path := range open {
		if name, isJournal := withoutJournal(path); isJournal && open[name] && c.changed[name] {
			journaled[name] = true
		}
	}
	for d, was := range c.descriptors {
		if d.file == nil {
			continue
		}
		if name, _ := withoutJournal(d.file.Path()); journaled[name] {
			was.read, was.write = false, false
			c.descriptors[d] = was
		}
	}
}

// Changed returns the paths of the files that were open at the last [System.Save],
// and have been written to since.
func (s *System) Changed() []string {
	if len(s.saved.changed) == 0 {
		return nil
	}
	paths := map[string]bool{}
	for d := range s.saved.descriptors {
		if d.file == nil {
			continue
		}
		if name, _ := withoutJournal(d.file.Path()); s.saved.changed[name] {
			paths[d.file.Path()] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}
