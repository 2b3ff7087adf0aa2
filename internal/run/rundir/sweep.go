package rundir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// What a run's folder holds. The run locks its claim before it makes the
// others, and the kernel unlocks it when the host dies. So files beside an unlocked
// claim are abandoned, whatever process or pid namespace made them, and files
// with no claim beside them were kept on purpose.
const (
	claimName   = "claim"
	scratchName = "scratch"
	tempName    = "tmp"
	overlayName = "overlay"
)

// startingTime is how long a folder without files may belong to a run that has
// yet to lock it.
const startingTime = time.Hour

// claim marks a new folder as in use. Where files cannot be locked it leaves no
// claim, so the folder is never swept. If it fails, the folder is gone.
func claim(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, claimName))
	if locked, _ := lock.TryLock(); !locked {
		if err := drop(lock); err != nil {
			return nil, errors.Join(err, remove(dir))
		}
	}
	return lock, nil
}

// drop removes a claim. Nobody sees it unlocked first, except on Windows, where
// an open file cannot be removed.
func drop(claim *flock.Flock) error {
	if runtime.GOOS == "windows" {
		_ = claim.Unlock()
	}
	defer func() { _ = claim.Unlock() }()
	if err := os.Remove(claim.Path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// dismantle removes a run's folder. The claim goes last, so that a sweep can
// finish the job.
func dismantle(dir string, claim *flock.Flock) error {
	if err := cmp.Or(remove(filepath.Join(dir, scratchName)), removeUnkept(dir)); err != nil {
		_ = claim.Unlock()
		return err
	}
	return cmp.Or(drop(claim), remove(dir))
}

// preserve leaves a run's scratch folder where it is, for good. That takes no
// space, which may be what ran out.
func preserve(dir string, claim *flock.Flock) error {
	return cmp.Or(drop(claim), removeUnkept(dir))
}

func removeUnkept(dir string) error {
	return cmp.Or(remove(filepath.Join(dir, tempName)), remove(filepath.Join(dir, overlayName)))
}

// Abandon removes the scratch and temp folders of a run whose host has died, and
// then what held them. It is for a process that has outlived that host.
func Abandon(folders []string) {
	for _, folder := range folders {
		if remove(folder) != nil {
			return // the claim stays, for a sweep
		}
	}
	for _, folder := range folders {
		dir := filepath.Dir(folder)
		if _ = os.Remove(filepath.Join(dir, claimName)); os.Remove(dir) == nil {
			_ = os.Remove(filepath.Dir(dir))
		}
	}
}

func (p *Parent) sweepOnce() {
	p.swept.Do(func() { _, _ = p.Sweep() }) // what fails is left to the next runner
}

// Sweep removes the folders of runs whose host has died, and counts them. It
// goes on after a failure.
func (p *Parent) Sweep() (removed int, failure error) {
	for _, entry := range p.runs() {
		dir := filepath.Join(p.path, entry.Name())
		lock := abandoned(dir, entry)
		if lock == nil {
			continue
		}
		if err := dismantle(dir, lock); err != nil {
			failure = cmp.Or(failure, err)
		} else {
			removed++
		}
	}
	return removed, failure
}

// runs lists the parent, unless it is missing, a link or another user's.
func (p *Parent) runs() []fs.DirEntry {
	if _, err := os.Lstat(p.path); err != nil {
		return nil
	}
	temp, err := os.OpenRoot(filepath.Dir(p.path))
	if err != nil {
		return nil
	}
	defer temp.Close()
	dir, err := hostfs.MakePrivateDir(temp, filepath.Base(p.path))
	if err != nil {
		return nil
	}
	defer dir.Close()
	p.used.Store(true)
	entries, _ := fs.ReadDir(dir.FS(), ".")
	return entries
}

// abandoned returns the claim on a folder that is to be removed, or else nil.
func abandoned(dir string, entry fs.DirEntry) *flock.Flock {
	info, err := entry.Info()
	if err != nil || !info.IsDir() {
		return nil
	}
	lock := flock.New(filepath.Join(dir, claimName), flock.SetFlag(os.O_RDONLY))
	if absent(filepath.Join(dir, scratchName)) && absent(filepath.Join(dir, tempName)) && absent(filepath.Join(dir, overlayName)) {
		if time.Since(info.ModTime()) < startingTime {
			return nil
		}
		if absent(lock.Path()) {
			_ = os.Remove(dir) // only if it is empty
			return nil
		}
	}
	if locked, _ := lock.TryLock(); !locked {
		return nil
	}
	if absent(lock.Path()) { // dropped since it was opened
		_ = lock.Unlock()
		return nil
	}
	return lock
}

func absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
