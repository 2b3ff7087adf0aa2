// Package scratch puts a caller's files into a run's own folder, and finds those
// that the script made or changed there.
package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/policy"
)

// What a caller or a script can make this cost.
const (
	MaxEntries  = 10_000 // files and folders
	MaxDepth    = 16
	MaxReturned = 64 * policy.MiB

	maxHashed = 32 * policy.MiB // in one search
	maxNamed  = 10              // of the files left out
)

// clockStep is the coarsest step of file times, FAT's.
const clockStep = 2 * time.Second

// Tracker follows one scratch folder from call to call. The zero value is ready.
type Tracker struct {
	// Once says that only one search will be made, which then reads no file.
	Once bool

	stamps map[string]stamp
	given  map[string]int64 // the sizes of the caller's files
	total  int64            // and their sum
}

// Clone returns a tracker for a copy of the folder that has kept its files' times.
func (t *Tracker) Clone() Tracker {
	return Tracker{Once: t.Once, stamps: maps.Clone(t.stamps), given: maps.Clone(t.given), total: t.total}
}

type stamp struct {
	size     int64
	modified time.Time
	sum      uint64 // set for a file so new that another write could get the same time
}

// Put copies files into the folder, in place of any with the same names. All
// that a tracker is given may have room bytes. Its errors are [*engine.Error] values.
func (t *Tracker) Put(ctx context.Context, files fs.FS, folders engine.Folders, room int64) error {
	names, err := listInputs(files)
	if err == nil && len(names) > 0 {
		var dir string
		if dir, err = folders.Scratch(); err != nil {
			return engine.Errorf(engine.CodeStartFailed, "%w", err)
		}
		err = t.copyAll(ctx, files, names, dir, room)
	}
	if err != nil {
		return engine.Errorf(engine.CodeBadRequest, "%w", err)
	}
	return nil
}

// listInputs returns the files, and the folders with a slash after them.
func listInputs(files fs.FS) (names []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return inputError(name, err)
		case name == ".":
		case len(names) == MaxEntries:
			return fmt.Errorf("there are more than %d input files and folders: grant their folder instead", MaxEntries)
		case strings.Count(name, "/") > MaxDepth:
			return inputError(name, fmt.Errorf("it is more than %d folders deep", MaxDepth))
		case entry.IsDir():
			names = append(names, name+"/")
		case entry.Type().IsRegular():
			names = append(names, name)
		default:
			return inputError(name, errors.New("it is a link or a device, not a regular file"))
		}
		return nil
	})
	return names, err
}

func inputError(name string, cause error) error {
	return fmt.Errorf("cannot use the input file %.200q: %w", name, hostfs.Cause(cause))
}

func (t *Tracker) copyAll(ctx context.Context, files fs.FS, names []string, dir string, room int64) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if t.given == nil {
		t.given = map[string]int64{}
	}
	if t.stamps == nil {
		t.stamps = map[string]stamp{}
	}
	for _, name := range names {
		local, err := filepath.Localize(path.Clean(name))
		if err == nil && strings.HasSuffix(name, "/") {
			err = root.MkdirAll(local, 0o755)
		} else if err == nil {
			err = t.copy(ctx, files, name, root, local, room)
		}
		if err != nil {
			return inputError(name, err)
		}
	}
	return nil
}

// copy leaves any earlier file of that name as it was, unless it succeeds.
func (t *Tracker) copy(ctx context.Context, files fs.FS, name string, root *os.Root, local string, room int64) error {
	if _, err := root.Lstat(local); err == nil && t.Once {
		return errors.New("this file system takes it for another of the input files")
	}
	from, err := files.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	draft := fmt.Sprintf(".input-%x", maphash.String(seed, name))
	to, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(draft) }()
	left := room - t.total + t.given[name]
	var written int64
	for n := int64(0); err == nil && written <= left; written += n {
		n, err = io.CopyN(to, from, policy.MiB)
		err = cmp.Or(ctx.Err(), err)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	if written > left {
		err = fmt.Errorf("the input files together are larger than the disk limit of %s", size.Format(room))
	}
	// An earlier time, so that any write by the script gives another.
	if err = cmp.Or(err, to.Close(), root.Chtimes(draft, time.Time{}, time.Now().Add(-2*clockStep))); err != nil {
		return err
	}
	info, err := root.Lstat(draft)
	if err == nil {
		err = root.Rename(draft, local)
	}
	if err == nil {
		t.total += written - t.given[name]
		t.given[name], t.stamps[name] = written, stamp{size: written, modified: info.ModTime()}
	}
	return err
}

var seed = maphash.MakeSeed()

// Changed names what is new or different since the last search, but for folders
// and Python's caches. It follows no link, and names one like a file.
func (t *Tracker) Changed(scratch fs.FS) (names, warnings []string) {
	before, entries, tooDeep, hashed := t.stamps, 0, false, int64(0)
	t.stamps = map[string]stamp{}
	_ = fs.WalkDir(scratch, ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > MaxEntries {
			warnings = append(warnings, fmt.Sprintf("only the first %d files and folders in the scratch folder were searched", MaxEntries))
			return fs.SkipAll
		}
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			info, err = entry.Info()
		}
		switch {
		case err != nil:
			if len(warnings) < maxNamed {
				warnings = append(warnings, fmt.Sprintf("cannot search %.200q in the scratch folder: %v", name, hostfs.Cause(err)))
			}
		case entry.IsDir() && entry.Name() == "__pycache__":
			return fs.SkipDir
		case entry.IsDir() && strings.Count(name, "/") >= MaxDepth:
			tooDeep = true
			return fs.SkipDir
		case !entry.IsDir():
			old, seen := before[name]
			now := stamp{size: info.Size(), modified: info.ModTime()}
			same, fresh := seen && old.size == now.size && old.modified.Equal(now.modified), time.Since(now.modified).Abs() < clockStep
			if (same && old.sum != 0 || fresh && !t.Once) && info.Mode().IsRegular() && hashed+now.size <= maxHashed {
				hashed += now.size
				sum := hash(scratch, name, now.size)
				same = same && (old.sum == 0 || old.sum == sum)
				if fresh {
					now.sum = sum
				}
			}
			if t.stamps[name] = now; !same {
				names = append(names, name)
			}
		}
		return nil
	})
	if tooDeep {
		warnings = append(warnings, fmt.Sprintf("folders more than %d deep in the scratch folder were not searched", MaxDepth))
	}
	return names, warnings
}

func hash(scratch fs.FS, name string, size int64) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	if file, err := scratch.Open(name); err == nil {
		defer file.Close()
		_, _ = io.CopyN(&h, file, size)
	}
	return h.Sum64() | 1
}

// Read returns the contents of the named files, and warnings about any left out.
func Read(scratch fs.FS, names []string) (files map[string][]byte, warnings []string) {
	files = map[string][]byte{}
	room, leftOut := int64(MaxReturned), 0
	for _, name := range names {
		info, err := fs.Lstat(scratch, name)
		switch {
		case err != nil:
		case !info.Mode().IsRegular():
			err = errors.New("it is not a regular file")
		case info.Size() > room:
			err = fmt.Errorf("it has %s, and a result holds %s of files in all", size.Format(info.Size()), size.Format(MaxReturned))
		default:
			room -= info.Size()
			files[name], err = fs.ReadFile(scratch, name)
		}
		if err == nil {
			continue
		}
		delete(files, name)
		if leftOut++; leftOut <= maxNamed {
			warnings = append(warnings, fmt.Sprintf("the file %.200q is not in the result: %v", name, hostfs.Cause(err)))
		}
	}
	if leftOut > maxNamed {
		warnings = append(warnings, fmt.Sprintf("%d more files are not in the result", leftOut-maxNamed))
	}
	return files, warnings
}
