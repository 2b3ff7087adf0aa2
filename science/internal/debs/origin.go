package debs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// An Origin is a place to get packages from. Nothing that it gives is trusted before its sum is checked.
type Origin struct {
	name string
	open func(context.Context, Package) (io.ReadCloser, error)
}

// Mirror is a copy of Debian's archive, at the URL that holds its pool folder.
func Mirror(root string) (Origin, error) {
	// Some mirrors take a plus sign for a space.
	return web(root, func(p Package) string { return strings.ReplaceAll(p.Path, "+", "%2B") })
}

// Snapshot is a service like snapshot.debian.org, which keeps every file that
// Debian has published and names it by its SHA-1.
func Snapshot(root string) (Origin, error) {
	return web(root, func(p Package) string { return "file/" + p.SHA1 })
}

// Usual returns the system's apt mirrors, and then Debian's snapshot archive, since
// a mirror drops a file once it is superseded.
func Usual() (origins []Origin) {
	for _, root := range aptMirrors(os.DirFS("/")) {
		if mirror, err := Mirror(root); err == nil {
			origins = append(origins, mirror)
		}
	}
	snapshot, _ := Snapshot("https://snapshot.debian.org")
	return append(origins, snapshot)
}

func web(root string, below func(Package) string) (Origin, error) {
	u, err := url.Parse(root)
	if err != nil || !isWeb(u) {
		return Origin{}, errors.New("a mirror is an http or https URL, such as https://deb.debian.org/debian")
	}
	return Origin{u.Redacted(), func(ctx context.Context, p Package) (io.ReadCloser, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(root, "/")+"/"+below(p), nil)
		if err != nil {
			return nil, err
		}
		res, err := http.DefaultClient.Do(req)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			return nil, failed.Err
		} else if err != nil {
			return nil, err
		}
		if res.StatusCode != http.StatusOK {
			_ = res.Body.Close()
			return nil, fmt.Errorf("status %d", res.StatusCode)
		}
		return res.Body, nil
	}}, nil
}

// Folder is a folder that holds the .deb files.
func Folder(dir string) (Origin, error) {
	entries, err := os.ReadDir(dir)
	return Origin{dir, func(_ context.Context, p Package) (io.ReadCloser, error) {
		for _, entry := range entries {
			if p.isFile(entry.Name()) {
				return os.Open(filepath.Join(dir, entry.Name()))
			}
		}
		return nil, errors.New("no such file")
	}}, err
}

// patience is how long an origin may send nothing.
var patience = time.Minute

// fetch returns a package from the first origin that has it whole. It tells arrived how much of it there is.
func fetch(ctx context.Context, origins []Origin, p Package, arrived func(int64)) ([]byte, error) {
	var failures []string
	for _, origin := range origins {
		data, err := origin.fetch(ctx, p, arrived)
		if err == nil || ctx.Err() != nil {
			return data, context.Cause(ctx)
		}
		failures = append(failures, fmt.Sprintf("%s (%v)", origin.name, err))
	}
	return nil, fmt.Errorf("cannot get %s from %s", path.Base(p.Path), strings.Join(failures, " or "))
}

func (o Origin) fetch(ctx context.Context, p Package, arrived func(int64)) (_ []byte, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing came for %v", patience)) })
	defer silence.Stop()
	body, err := o.open(ctx, p)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()

	data, size := make([]byte, p.Size+1), 0
	for err == nil && size < len(data) {
		var n int
		n, err = body.Read(data[size:])
		size += n
		silence.Reset(patience)
		arrived(min(int64(size), p.Size))
	}
	switch data = data[:size]; {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case fmt.Sprintf("%x", sha256.Sum256(data)) != p.SHA256:
		return nil, errors.New("its SHA-256 is not the pinned one")
	}
	return data, nil
}
