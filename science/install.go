package science

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/ijfw/ijfw-wasm/science/internal/debs"
)

// Source says where [Install] gets the packages. With neither Mirror nor From, it tries the
// system's apt mirrors and then Debian's snapshot archive.
type Source struct {
	// Mirror is the URL of a Debian mirror, the only one to try.
	Mirror string

	// From is a folder that holds the files of [Files]. The network is then not used.
	From string

	// Progress, if set, is told the work done, all that there is, and the package in hand.
	// It is never called twice at once.
	Progress func(done, total int64, name string)
}

// Install fetches the pinned packages, checks the SHA-256 of each, and unpacks them into dir.
// It does nothing if the pack is there and whole. A failure leaves dir as it was.
func Install(ctx context.Context, dir string, from Source) error {
	origins, err := from.origins()
	if err != nil {
		return err
	}
	folder, err := folderIn(dir)
	if err != nil || Check(dir).Installed {
		return err
	}
	if from.Progress == nil {
		from.Progress = func(int64, int64, string) {}
	}
	if err := debs.Science().Install(ctx, folder, origins, from.Progress); err != nil {
		return fmt.Errorf("the science pack was not installed: %w", err)
	}
	return nil
}

func (s Source) origins() ([]debs.Origin, error) {
	var only debs.Origin
	var err error
	switch {
	case s.Mirror != "" && s.From != "":
		err = errors.New("give a mirror or a folder to install from, not both")
	case s.Mirror != "":
		only, err = debs.Mirror(s.Mirror)
	case s.From != "":
		only, err = debs.Folder(s.From)
	default:
		return debs.Usual(), nil
	}
	return []debs.Origin{only}, err
}

// Files returns the paths below a Debian mirror of all that [Install] fetches.
func Files() (paths []string) {
	for _, p := range debs.Science().Packages {
		paths = append(paths, p.Path)
	}
	return paths
}

// Remove deletes the pack from dir, whichever release installed it, and returns its size.
// Runners that have opened it carry on; on Windows they make this fail.
func Remove(dir string) (freed int64, err error) {
	folder, err := folderIn(dir)
	if err == nil {
		freed, err = debs.Remove(folder)
	}
	if err != nil {
		err = fmt.Errorf("the science pack was not removed: %w", err)
	}
	return freed, err
}

// Status is the state of the pack.
type Status struct {
	Name string `json:"name"`

	// Installed says that it is there, and every file is as pinned.
	Installed bool `json:"installed"`

	// Path is its folder, and Size what it takes there.
	Path string `json:"path,omitempty"`
	Size int64  `json:"size,omitempty"`

	// Problem says what is wrong, unless it is only absent.
	Problem string `json:"problem,omitempty"`
}

// Check reads the whole of the pack in dir.
func Check(dir string) Status {
	status := Status{Name: Name}
	status.Path, _ = folderIn(dir)
	err := withArchive(dir, func(archive *debs.Archive) error {
		status.Size = archive.Size()
		return archive.Verify()
	})
	if status.Installed = err == nil; err != nil && !errors.Is(err, fs.ErrNotExist) {
		status.Problem = err.Error()
	}
	return status
}

func withArchive(dir string, use func(*debs.Archive) error) error {
	folder, err := folderIn(dir)
	if err != nil {
		return err
	}
	archive, err := debs.Science().Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(use(archive), archive.Close())
}

// WriteLicenses prints the licences of what this package embeds and, if the pack is
// installed in dir, Debian's copyright file for each of its packages.
func WriteLicenses(w io.Writer, dir string) error {
	write := func(files fs.FS, pattern string, title func(name string) string) error {
		names, err := fs.Glob(files, pattern)
		for _, name := range names {
			var text []byte
			if text, err = fs.ReadFile(files, name); err == nil {
				_, err = fmt.Fprintf(w, "==== science pack: %s ====\n\n%s\n\n", title(name), strings.Trim(string(text), "\r\n"))
			}
			if err != nil {
				break
			}
		}
		return err
	}
	err := write(embedded, "assets/*-license.txt", func(name string) string { return strings.TrimSuffix(path.Base(name), "-license.txt") })
	if err != nil || !Check(dir).Installed {
		return err
	}
	return withArchive(dir, func(archive *debs.Archive) error {
		return write(archive, "usr/share/doc/*/copyright", func(name string) string { return "Debian's " + path.Base(path.Dir(name)) })
	})
}
