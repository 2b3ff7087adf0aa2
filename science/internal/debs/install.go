package debs

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/blakesmith/ar"
	"github.com/gofrs/flock"
	"github.com/ulikunitz/xz"
	"golang.org/x/sync/errgroup"
)

// The files of a set's folder, beside the archive.
const (
	lockFile    = "lock"
	partialFile = "partial"
)

// ErrBusy says that another process is changing the same folder.
var ErrBusy = errors.New("another process is installing or removing it: try again once that has ended")

// Install makes the set's archive in dir. That appears whole, by a rename, so a failure changes
// nothing. progress, which is never called twice at once, gets the work done of all there is.
func (s Set) Install(ctx context.Context, dir string, origins []Origin, progress func(done, total int64, name string)) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	unlock, err := lock(dir)
	if err != nil {
		return err
	}
	defer unlock()

	file, err := os.Create(filepath.Join(dir, partialFile))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	digest, err := s.Write(ctx, file, origins, progress)
	if err == nil && digest != s.Digest {
		err = fmt.Errorf("the unpacked files have the digest %s, which is not the pinned one", digest)
	}
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), s.path(dir))
}

// Remove deletes the archives in dir, those of other releases too, and returns their size.
func Remove(dir string) (freed int64, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	unlock, err := lock(dir)
	if err != nil {
		return 0, err
	}
	defer unlock()
	for _, entry := range entries {
		ours, _ := path.Match(archivePattern, entry.Name())
		if info, err := entry.Info(); err == nil && (ours || entry.Name() == partialFile) {
			if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
				return freed, err
			}
			freed += info.Size()
		}
	}
	return freed, nil
}

// lock takes the right to change dir. Its file stays, since a lock on a removed file keeps nobody out.
func lock(dir string) (unlock func(), err error) {
	file := flock.New(filepath.Join(dir, lockFile))
	if locked, err := file.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrBusy
	}
	return func() { _ = file.Unlock() }, nil
}

// Write writes the set's archive, and returns its digest.
func (s Set) Write(ctx context.Context, to io.Writer, origins []Origin, progress func(done, total int64, name string)) (string, error) {
	w := &archiveWriter{zip: zip.NewWriter(to), keep: s.Keep}
	var mu sync.Mutex
	var done int64
	total := 2 * s.Size() // each byte is fetched, and then unpacked
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0)+1, 4))
	for _, p := range s.Packages {
		group.Go(func() error {
			var reported int64
			report := func(work int64) {
				mu.Lock()
				defer mu.Unlock()
				done, reported = done+work-reported, work
				progress(done, total, p.Name())
			}
			deb, err := fetch(ctx, origins, p, report)
			if err != nil {
				return err
			}
			unread := bytes.NewReader(deb)
			if err := w.unpack(ctx, unread, func() { report(2*p.Size - int64(unread.Len())) }); err != nil {
				return fmt.Errorf("unpacking %s: %w", p.Name(), err)
			}
			report(2 * p.Size)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	err := w.zip.Close() // which fills in the last size
	return digestOf(w.index), err
}

// archiveWriter takes the files of several packages at once.
type archiveWriter struct {
	keep func(string) bool

	mu    sync.Mutex
	zip   *zip.Writer
	index []*zip.FileHeader
}

// unpack adds the files of a .deb, which is an ar archive around a compressed tar one.
func (w *archiveWriter) unpack(ctx context.Context, deb io.Reader, advanced func()) error {
	members := ar.NewReader(deb)
	for name := ""; name != "data.tar.xz"; {
		member, err := members.Next()
		if err != nil {
			return fmt.Errorf("looking for data.tar.xz: %w", err)
		}
		name = strings.TrimSuffix(member.Name, "/")
	}
	plain, err := xz.NewReader(bufio.NewReader(members))
	if err != nil {
		return err
	}
	for files := tar.NewReader(plain); ctx.Err() == nil; advanced() {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if name := path.Clean(header.Name); header.Typeflag == tar.TypeReg && w.keep(name) {
			data := make([]byte, header.Size)
			if _, err := io.ReadFull(files, data); err != nil {
				return err
			}
			if err := w.add(name, data); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (w *archiveWriter) add(name string, data []byte) error {
	header := &zip.FileHeader{Name: name, Method: zip.Store, Comment: fmt.Sprintf("%x", sha256.Sum256(data))}
	w.mu.Lock()
	defer w.mu.Unlock()
	file, err := w.zip.CreateHeader(header)
	if err == nil {
		_, err = file.Write(data)
	}
	w.index = append(w.index, header)
	return err
}
