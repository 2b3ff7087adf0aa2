// Package rundir makes and removes the private folders of runs, and keeps the
// files that a script leaves in them.
package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Parent is the one folder under which all of a user's runs have theirs, so
// that a single rule keeps every run away from all others.
type Parent struct {
	path  string
	used  atomic.Bool
	swept sync.Once
}

// NewParent names the parent in temp. It makes nothing yet.
func NewParent(temp string) (*Parent, error) {
	temp, err := hostfs.Planned(temp)
	if err != nil {
		return nil, err
	}
	name := hostfs.RunsDir
	if uid := os.Geteuid(); uid >= 0 {
		name = fmt.Sprintf("%s-%d", name, uid)
	}
	return &Parent{path: filepath.Join(temp, name)}, nil
}

// Path returns the parent's absolute path.
func (p *Parent) Path() string { return p.path }

// Close finishes the sweep, and removes the parent unless a run of some other
// runner is using it.
func (p *Parent) Close() {
	p.sweepOnce()
	if p.used.Load() {
		_ = os.Remove(p.path)
	}
}

// make creates a folder for one run and returns its path.
func (p *Parent) make() (string, error) {
	temp, err := os.OpenRoot(filepath.Dir(p.path))
	if err != nil {
		return "", err
	}
	defer temp.Close()
	name := fmt.Sprintf("%d-%016x", os.Getpid(), rand.Uint64())
	// Another runner's Close can remove the parent until our folder is in it.
	for range 100 {
		var dir *os.Root
		if dir, err = hostfs.MakePrivateDir(temp, filepath.Base(p.path)); err == nil {
			if !p.used.Swap(true) {
				go p.sweepOnce() // for a host that is never closed
			}
			err = dir.Mkdir(name, 0o700)
			_ = dir.Close()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return filepath.Join(p.path, name), err
}

// Folders is the engine.Folders of one run. A run that asks for no folder
// costs no system call.
type Folders struct {
	parent *Parent

	mu            sync.Mutex
	dir           string
	claim         *flock.Flock
	scratch, temp string
	private       string
	overlay       string
	failure       error // in making them, which a script sees only as an errno
}

// NewRun returns the folders of a new run.
func (p *Parent) NewRun() *Folders { return &Folders{parent: p} }

// Scratch returns the path of the run's own folder.
func (f *Folders) Scratch() (string, error) { return f.folder(&f.scratch, scratchName) }

// Temp returns the path of the run's temp folder.
func (f *Folders) Temp() (string, error) { return f.folder(&f.temp, tempName) }

// Private returns the path of a folder for the host's own files, which no script can reach.
func (f *Folders) Private() (string, error) { return f.folder(&f.private, "private") }

// Overlay returns the path of the folder for what is written under an overlay.
func (f *Folders) Overlay() (string, error) { return f.folder(&f.overlay, overlayName) }

func (f *Folders) folder(made *string, name string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == "" {
		dir, err := f.parent.make()
		if err == nil {
			f.claim, err = claim(dir)
		}
		if err != nil {
			f.failure = fmt.Errorf("cannot make the run's folder (set TMPDIR to a writable folder): %w", err)
			return "", f.failure
		}
		f.dir = dir
	}
	if *made == "" {
		path := filepath.Join(f.dir, name)
		if err := os.Mkdir(path, 0o700); err != nil {
			return "", err
		}
		*made = path
	}
	return *made, nil
}

// Finish copies the scratch folder to out, unless that is nil, and removes the
// run's folders. It returns warnings. If the copy fails, the scratch folder
// has the only copy of some files, so it stays and a warning names it.
func (f *Folders) Finish(out *Out) (warnings []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dir == "" && f.failure != nil {
		return []string{f.failure.Error()}
	}
	if f.dir == "" {
		return nil
	}
	var failure error
	if out != nil && f.scratch != "" {
		warnings, failure = out.keep(f.scratch)
	}
	finish := dismantle
	if failure != nil {
		finish, out.Incomplete = preserve, true
		warnings = append(warnings,
			fmt.Sprintf("cannot copy the script's files to %s (%v): they remain in %s", out.root.Name(), failure, f.scratch))
	}
	if err := finish(f.dir, f.claim); err != nil {
		warnings = append(warnings, fmt.Sprintf("cannot remove the run's folder: %v", err))
	}
	return warnings
}
