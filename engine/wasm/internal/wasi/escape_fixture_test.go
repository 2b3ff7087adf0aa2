//go:build unix

package wasi

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

// estate is a host folder with a read-only project, of which "rw" is writable.
// Each of its places holds a file, an empty folder "dir" and a link.
type estate struct {
	*guest
	base  string
	files *vfs.FS
}

// The places that no guest may change.
var closedPlaces = []string{
	"outside", "project-twin", "data", "project/ro", "project/rw/locked", "project/rw/secret", "project/rw/cache",
	"project/rw/sub/.ijfw/run", "project/rw/sub/ijfw-wasm-entries", "project/rw/sub/ijfw-wasm-runs-7",
}

// openPlace is the one that it may.
const openPlace = "project/rw/open"

var estateLinks = map[string]string{
	"project/rw/up": "../../outside", "project/rw/abs": "$/outside", "project/rw/chain": "up", "project/rw/top": "/",
	"project/rw/parent": "../..", "project/rw/to-secret": "secret", "project/rw/abs-secret": "$/project/rw/secret",
	"project/rw/to-cache": "cache", "project/rw/to-logs": "sub/.ijfw", "project/rw/to-ro": "../ro",
	"project/rw/to-data": "$/data", "project/rw/to-open": "open", "project/rw/abs-open": "$/project/rw/open",
	"project/rw/round": "../../project/rw/open", "alias": "project",
}

func newEstate(t *testing.T) *estate {
	base, err := hostfs.Real(t.TempDir())
	succeeds(t, err)
	e := &estate{guest: &guest{t: t, mem: make([]byte, 1<<14)}, base: base}
	for _, place := range closedPlaces {
		e.furnish(place)
	}
	e.furnish(openPlace)
	for name, target := range estateLinks {
		e.link(name, target)
	}
	view, err := mounts.ForRun(&engine.Request{
		Policy: policy.Policy{
			ProjectRoot: e.host("project"), AllowedPaths: []string{e.host("project/rw")},
			ReadPaths: []string{e.host("data"), e.host("project/rw/locked")}, Hide: []string{"secret"}, Disk: policy.GiB,
		},
		Protected: []string{e.host("project/rw/cache")},
		Aliases:   map[string]string{e.host("alias"): e.host("project")},
		Folders:   e,
	}, nil)
	succeeds(t, err)
	e.files, e.s = view.FS, New(t.Context(), Config{FS: view.FS})
	t.Cleanup(func() {
		e.s.Close()
		succeeds(t, view.FS.Close())
	})
	return e
}

func succeeds(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e *estate) host(name string) string { return filepath.Join(e.base, name) }

func (e *estate) Scratch() (string, error) { return e.t.TempDir(), nil }

func (e *estate) Temp() (string, error) { return e.t.TempDir(), nil }

// furnish gives a place what it lacks. The file holds the place's name.
func (e *estate) furnish(place string) {
	succeeds(e.t, os.MkdirAll(e.host(place+"/dir"), 0o755))
	succeeds(e.t, os.WriteFile(e.host(place+"/file"), []byte(place), 0o644))
	succeeds(e.t, os.RemoveAll(e.host(place+"/new")))
	e.link(place+"/link", "file")
}

func (e *estate) link(name, target string) {
	succeeds(e.t, os.RemoveAll(e.host(name)))
	succeeds(e.t, os.Symlink(strings.ReplaceAll(target, "$", e.base), e.host(name)))
}

// watch returns a check that no byte or piece of metadata in the closed places
// has changed, and that nothing was added beside the project.
func (e *estate) watch() (unchanged func()) {
	before := e.survey()
	return func() {
		e.t.Helper()
		if after := e.survey(); after != before {
			e.t.Errorf("the closed places were\n%s\nand are\n%s", before, after)
		}
	}
}

func (e *estate) survey() string {
	var all strings.Builder
	describe := func(name string) {
		info, err := os.Lstat(name)
		succeeds(e.t, err)
		var data []byte
		if info.Mode().IsRegular() {
			data, err = os.ReadFile(name)
			succeeds(e.t, err)
		}
		target, _ := os.Readlink(name)
		st := info.Sys().(*syscall.Stat_t)
		fmt.Fprintln(&all, name, info.Mode(), info.ModTime().UnixNano(), st.Ino, st.Nlink, st.Uid, st.Gid, string(data), target)
	}
	describe(e.base)
	describe(e.host("project"))
	for _, place := range closedPlaces {
		succeeds(e.t, filepath.WalkDir(e.host(place), func(name string, _ fs.DirEntry, err error) error {
			describe(name)
			return err
		}))
	}
	return all.String()
}

// at is a path argument, in whose name "$" stands for the estate's host path.
type at struct {
	fd   uint64
	name string
}

// put stores a path at an address, and returns its three arguments.
func (e *estate) put(address uint64, path at) []uint64 {
	return []uint64{path.fd, address, uint64(copy(e.mem[address:], strings.ReplaceAll(path.name, "$", e.base)))}
}
