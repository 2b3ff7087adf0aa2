package licenses

import (
	"bytes"
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/assets"
)

var update = flag.Bool("update", false, "rewrite texts/ and wazy/ from the linked modules")

func goOutput(t *testing.T, goos string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// notices joins the licence and notice files of a module.
func notices(t *testing.T, dir string) []byte {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var found [][]byte
	for _, entry := range entries {
		switch stem, _, _ := strings.Cut(strings.ToUpper(entry.Name()), "."); stem {
		case "LICENSE", "LICENCE", "COPYING", "NOTICE":
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				t.Fatal(err)
			}
			found = append(found, text)
		}
	}
	if len(found) == 0 {
		t.Fatalf("no licence file in %s", dir)
	}
	return bytes.Join(found, []byte("\n"))
}

// format has go list print the path and folder of each module but ours.
const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"

func fileOf(module string) string { return strings.ReplaceAll(module, "/", "+") + ".txt" }

func TestTextsMatchLinkedModules(t *testing.T) {
	// Go's own licence is not in every installation, so it is copied only on update.
	const goLicence = "texts/go/Go.txt"
	want := map[string][]byte{"texts/ijfw-wasm.txt": notices(t, "../..")}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for line := range strings.Lines(goOutput(t, goos, "list", "-tags=", "-deps", "-f", format, "../../cmd/ijfw-wasm")) {
			if module, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
				want["texts/go/"+fileOf(module)] = notices(t, dir)
			}
		}
	}
	for line := range strings.Lines(goOutput(t, "linux", "list", "-tags=wazy", "-deps", "-f", format, "../../cmd/ijfw-wasm")) {
		if module, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok && want["texts/go/"+fileOf(module)] == nil {
			want["wazy/"+fileOf(module)] = notices(t, dir)
		}
	}
	if *update {
		want[goLicence] = notices(t, goOutput(t, "", "env", "GOROOT"))
		rewrite(t, want)
		return
	}
	for name, text := range want {
		if got, _ := os.ReadFile(name); !bytes.Equal(got, text) {
			t.Errorf("%s is missing or stale: run go generate ./internal/licenses", name)
		}
	}
	have, _ := fs.Glob(texts, "texts/go/*")
	more, _ := fs.Glob(os.DirFS("."), "wazy/*")
	for _, name := range append(have, more...) {
		if want[name] == nil && name != goLicence {
			t.Errorf("%s is for a module that is not linked: run go generate ./internal/licenses", name)
		}
	}
}

func rewrite(t *testing.T, files map[string][]byte) {
	t.Helper()
	for _, dir := range []string{"texts/go", "wazy"} {
		if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range files {
		if err := os.WriteFile(name, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWritePrintsEveryLicence(t *testing.T) {
	var out strings.Builder
	if err := Write(&out); err != nil {
		t.Fatal(err)
	}
	want := []string{"==== ijfw-wasm ====", "==== Go ====", "==== github.com/spf13/cobra ===="}
	names, _ := fs.Glob(assets.Licenses(), "*")
	for _, name := range names {
		text, _ := fs.ReadFile(assets.Licenses(), name)
		want = append(want, strings.TrimSpace(string(text)))
	}
	for _, text := range want {
		if !strings.Contains(out.String(), text) {
			t.Errorf("missing %.60q", text)
		}
	}
}
