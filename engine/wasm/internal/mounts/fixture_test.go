package mounts

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

var testLibrary = NewLibrary("/lib/test", fstest.MapFS{"pkg/mod.py": {Data: []byte("module")}})

// fixture is a host folder that holds a project and, in "runs", the run's own
// folders.
type fixture struct {
	*View
	t    testing.TB
	base string
	req  engine.Request
}

// newFixture creates the named files, each holding its own name. "a -> b" is a
// link, in whose target "$" stands for the base folder.
func newFixture(t testing.TB, files ...string) *fixture {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	x := &fixture{t: t, base: base}
	must(t, os.Mkdir(x.host("project"), 0o755))
	for _, file := range files {
		name, target, isLink := strings.Cut(file, " -> ")
		must(t, os.MkdirAll(filepath.Dir(x.host(name)), 0o755))
		if !isLink {
			must(t, os.WriteFile(x.host(name), []byte(name), 0o644))
		} else if err := os.Symlink(strings.ReplaceAll(target, "$", base), x.host(name)); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	x.req = engine.Request{
		Policy:    policy.Policy{ProjectRoot: x.host("project"), Disk: policy.MiB},
		Protected: []string{x.host("runs")},
		Folders:   x,
	}
	return x
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func needAliases(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs host-path aliases, which only POSIX hosts have")
	}
}

func (x *fixture) host(name string) string { return filepath.Join(x.base, name) }

func (x *fixture) Scratch() (string, error) { return x.folder("runs/scratch") }

func (x *fixture) Temp() (string, error) { return x.folder("runs/tmp") }

func (x *fixture) folder(name string) (string, error) {
	return x.host(name), os.MkdirAll(x.host(name), 0o700)
}

func (x *fixture) allow(names ...string) *fixture {
	for _, name := range names {
		x.req.Policy.AllowedPaths = append(x.req.Policy.AllowedPaths, x.host(name))
	}
	return x
}

func (x *fixture) start() *fixture {
	x.t.Helper()
	view, err := ForRun(&x.req, []Library{testLibrary})
	must(x.t, err)
	x.View = view
	x.t.Cleanup(func() { must(x.t, view.FS.Close()) })
	return x
}

type check struct {
	call string // see do
	want vfs.Errno
}

func (x *fixture) expect(checks ...check) {
	x.t.Helper()
	for _, c := range checks {
		if got := x.do(c.call); got != c.want {
			x.t.Errorf("%s: errno %d, want %d", c.call, got, c.want)
		}
	}
}

// do makes a call such as "read PATH" or "rename OLD NEW".
func (x *fixture) do(call string) vfs.Errno {
	words := strings.Fields(call)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "$", x.base)
	}
	open := func(flags vfs.Flags) vfs.Errno {
		flags.Follow = true
		file, errno := x.FS.Open("/", words[1], flags)
		if errno != vfs.OK {
			return errno
		}
		return file.Close()
	}
	switch words[0] {
	case "read":
		return open(vfs.Flags{Read: true})
	case "write":
		return open(vfs.Flags{Write: true, Create: true})
	case "truncate":
		return open(vfs.Flags{Read: true, Truncate: true})
	case "stat":
		_, errno := x.FS.Stat("/", words[1], true)
		return errno
	case "chmod":
		return x.FS.Chmod("/", words[1], 0o755)
	case "touch":
		return x.FS.SetTimes("/", words[1], true, vfs.Times{Modified: new(vfs.Epoch)})
	case "mkdir":
		return x.FS.Mkdir("/", words[1])
	case "rmdir":
		return x.FS.Rmdir("/", words[1])
	case "unlink":
		return x.FS.Unlink("/", words[1])
	case "symlink":
		return x.FS.Symlink(words[1], "/", words[2])
	case "link":
		return x.FS.Hardlink("/", words[1], true, "/", words[2])
	case "rename":
		return x.FS.Rename("/", words[1], "/", words[2])
	}
	panic("unknown call " + call)
}

func (x *fixture) open(name string, flags vfs.Flags) *vfs.File {
	x.t.Helper()
	flags.Follow = true
	file, errno := x.FS.Open("/", name, flags)
	if errno != vfs.OK {
		x.t.Fatalf("open %s: errno %d", name, errno)
	}
	return file
}

func (x *fixture) expectText(name, want string) {
	x.t.Helper()
	file := x.open(name, vfs.Flags{Read: true})
	defer file.Close()
	buffer := make([]byte, 256)
	if n, _ := file.ReadAt(buffer, 0); string(buffer[:n]) != want {
		x.t.Errorf("%s holds %q, want %q", name, buffer[:n], want)
	}
}

func (x *fixture) expectListing(dir, want string) {
	x.t.Helper()
	entries, errno := x.FS.List(dir)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
	}
	if got := strings.Join(names, " "); errno != vfs.OK || got != want {
		x.t.Errorf("%s lists %q with errno %d, want %q", dir, got, errno, want)
	}
}
