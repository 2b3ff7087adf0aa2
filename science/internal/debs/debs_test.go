package debs

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/blakesmith/ar"
	"github.com/ulikunitz/xz"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func quiet(int64, int64, string) {}

// deb returns a package with a module, a link and a file that is not wanted.
func deb(module string) []byte {
	var data, whole bytes.Buffer
	packed := must(xz.WriterConfig{DictCap: 4096}.NewWriter(&data))
	files := tar.NewWriter(packed)
	for _, name := range []string{"./lib/" + module + ".py", "./doc/" + module} {
		check(files.WriteHeader(&tar.Header{Name: name, Size: int64(len("text of " + module))}))
		must(io.WriteString(files, "text of "+module))
	}
	check(files.WriteHeader(&tar.Header{Name: "./lib/link", Typeflag: tar.TypeSymlink, Linkname: "../doc"}))
	check(errors.Join(files.Close(), packed.Close()))
	members := ar.NewWriter(&whole)
	check(members.WriteGlobalHeader())
	for _, member := range [][2]string{{"debian-binary", "2.0\n"}, {"control.tar.xz", "odd"}, {"data.tar.xz", data.String()}} {
		check(members.WriteHeader(&ar.Header{Name: member[0], Size: int64(len(member[1])), ModTime: time.Unix(1, 0)}))
		must(members.Write([]byte(member[1])))
	}
	return whole.Bytes()
}

// fixture is a set of two packages, and each by its path on a mirror and in a snapshot archive.
func fixture(t *testing.T) (set Set, served map[string][]byte) {
	set.Keep, served = func(name string) bool { return strings.HasPrefix(name, "lib/") }, map[string][]byte{}
	for _, module := range []string{"one", "two"} {
		data := deb(module)
		p := Package{"pool/main/" + module + "_1.0+b1_all.deb", int64(len(data)), fmt.Sprintf("%x", sha256.Sum256(data)), fmt.Sprintf("%x", sha1.Sum(data))}
		set.Packages, served["/debian/"+p.Path], served["/file/"+p.SHA1] = append(set.Packages, p), data, data
	}
	set.Digest = must(set.Write(t.Context(), io.Discard, mirror(t, serve(served)), quiet))
	return set, served
}

func serve(files map[string][]byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if data, ok := files[r.URL.Path]; ok {
			_, _ = w.Write(data)
		} else {
			http.NotFound(w, r)
		}
	}
}

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func mirror(t *testing.T, handler http.HandlerFunc) []Origin {
	return []Origin{must(Mirror(listen(t, handler) + "/debian/"))}
}

func wantInstalled(t *testing.T, set Set, dir string) {
	t.Helper()
	archive := must(set.Open(dir))
	defer archive.Close()
	names, text := must(fs.Glob(archive, "*/*")), must(fs.ReadFile(archive, "lib/two.py"))
	if err := archive.Verify(); err != nil || !slices.Equal(names, []string{"lib/one.py", "lib/two.py"}) || string(text) != "text of two" {
		t.Errorf("the archive has %q and %q: %v", names, text, err)
	}
	if left := must(os.ReadDir(dir)); len(left) != 2 {
		t.Errorf("beside the lock and the archive: %v", left)
	}
}

func TestInstallsFromEachOrigin(t *testing.T) {
	set, served := fixture(t)
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "one_1.0+b1_all.deb"), deb("one"), 0o600))
	check(os.WriteFile(filepath.Join(folder, "two_12%3a1.0+b1_all.deb"), deb("two"), 0o600))
	for name, origins := range map[string][]Origin{
		"a mirror":                          mirror(t, serve(served)),
		"a folder":                          {must(Folder(folder))},
		"the snapshot, once a mirror fails": append(mirror(t, http.NotFound), must(Snapshot(listen(t, serve(served))))),
	} {
		t.Run(name, func(t *testing.T) {
			dir, left := filepath.Join(t.TempDir(), "nëw folder"), int64(-1)
			check(set.Install(t.Context(), dir, origins, func(done, total int64, _ string) { left = total - done }))
			if wantInstalled(t, set, dir); left != 0 {
				t.Errorf("the progress ended %d short", left)
			}
			freed := must(Remove(dir))
			if _, err := set.Open(dir); freed == 0 || !errors.Is(err, fs.ErrNotExist) || must(Remove(dir)) != 0 {
				t.Errorf("removing freed %d, and left %v", freed, err)
			}
		})
	}
}

func TestAFailedInstallLeavesTheLastGoodState(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	set, served := fixture(t)
	dir := t.TempDir()
	check(set.Install(t.Context(), dir, mirror(t, serve(served)), quiet))
	answer := func(data []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
	}
	ctx, interrupt := context.WithCancel(t.Context())
	for _, c := range []struct {
		want    string
		handler http.HandlerFunc
	}{
		{"status 404", http.NotFound},
		{"SHA-256 is not the pinned one", answer(deb("six"))},
		{"SHA-256 is not the pinned one", answer(append(deb("one"), make([]byte, 1<<20)...))},
		{"unexpected EOF", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") }},
		{"nothing came for", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"canceled", func(_ http.ResponseWriter, r *http.Request) { interrupt(); <-r.Context().Done() }},
	} {
		if patience = time.Minute; c.want == "nothing came for" {
			patience = 50 * time.Millisecond
		}
		if err := set.Install(ctx, dir, mirror(t, c.handler), quiet); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		wantInstalled(t, set, dir)
	}
}

func TestOnlyOneChangesAFolderAtATime(t *testing.T) {
	set, served := fixture(t)
	dir, origins, tried := t.TempDir(), mirror(t, serve(served)), false
	check(os.WriteFile(filepath.Join(dir, partialFile), []byte("what a killed install left"), 0o600))
	check(set.Install(t.Context(), dir, origins, func(int64, int64, string) {
		tried = true
		_, removing := Remove(dir)
		if installing := set.Install(t.Context(), dir, origins, quiet); !errors.Is(installing, ErrBusy) || !errors.Is(removing, ErrBusy) {
			t.Errorf("meanwhile, installing gave %v and removing %v", installing, removing)
		}
	}))
	if wantInstalled(t, set, dir); !tried {
		t.Error("no progress was reported")
	}
}

func TestAChangedArchiveGivesOutNothingWrong(t *testing.T) {
	set, served := fixture(t)
	dir := t.TempDir()
	check(set.Install(t.Context(), dir, mirror(t, serve(served)), quiet))
	good := string(must(os.ReadFile(set.path(dir))))
	changed := strings.Replace(good, "text of two", "text of six", 1)
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	for _, bad := range []string{"", good[:len(good)/2], changed, strings.Replace(changed, sum("text of two"), sum("text of six"), 1)} {
		check(os.WriteFile(set.path(dir), []byte(bad), 0o600))
		archive, err := set.Open(dir)
		if err == nil {
			must(fs.ReadFile(archive, "lib/one.py"))
			_, err = fs.ReadFile(archive, "lib/two.py")
			check(archive.Close())
		}
		if err == nil || !strings.Contains(err.Error(), "is damaged") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAptMirrors(t *testing.T) {
	root := fstest.MapFS{}
	for name, text := range map[string]string{
		"sources.list": "# deb http://off.example/debian stable main\r\ndeb [arch=amd64 trusted=yes] http://a.example/debian/ bookworm main contrib\r\n" +
			"deb-src http://src.example/debian stable main\ndeb http://a.example/debian-security bookworm-security main\ndeb [\ndeb\n",
		"sources.list.d/b.sources": "Types: deb deb-src\n# note\nURIs: https://b.example/mirror\n  mirror+file:///etc/apt/list\nSuites: trixie trixie-updates\nComponents: main\n" +
			"Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg\n\n" +
			"Enabled: no\nTypes: deb\nURIs: http://off.example/debian\nSuites: sid\nComponents: main",
		"sources.list.d/others.list":   "deb http://u.example/ubuntu noble main\ndeb https://vendor.example/apt stable main",
		"sources.list.d/old.list.save": "deb http://off.example/debian stable main",
		"list":                         "https://c.example/debian\tpriority:1\n",
	} {
		root["etc/apt/"+name] = &fstest.MapFile{Data: []byte(text)}
	}
	if got, want := aptMirrors(root), []string{"http://a.example/debian", "https://b.example/mirror", "https://c.example/debian"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMirrorsPasswordIsNotShown(t *testing.T) {
	set, _ := fixture(t)
	origin := must(Mirror(strings.Replace(listen(t, http.NotFound), "//", "//me:secret@", 1)))
	if err := set.Install(t.Context(), t.TempDir(), []Origin{origin}, quiet); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}
