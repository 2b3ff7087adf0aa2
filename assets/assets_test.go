package assets_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/assets"
)

type manifest struct {
	Versions, Sources, Files map[string]string
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	if err := json.Unmarshal(readFile(t, "manifest.json"), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func checkSum(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != want {
		t.Errorf("%s has the sum %s, but the manifest says %q; run guest/build.sh", name, got, want)
	}
}

func TestManifestMatchesFiles(t *testing.T) {
	for name, sum := range readManifest(t).Files {
		checkSum(t, name, readFile(t, name), sum)
	}
	for _, interpreter := range []assets.Interpreter{assets.Python(), assets.QuickJS()} {
		checkSum(t, interpreter.Name, interpreter.Wasm, interpreter.SHA256)
	}
	stdlib, sum := assets.PythonStdlib()
	checkSum(t, "the standard library", stdlib, sum)
	zones, sum := assets.Zoneinfo()
	checkSum(t, "the time zone data", zones, sum)
}

func TestManifestMatchesPinnedSources(t *testing.T) {
	sources := readManifest(t).Sources
	pinned := string(readFile(t, "../guest/recipe/sources.sha256"))
	if want := strings.Count(pinned, "\n"); len(sources) != want {
		t.Errorf("the manifest has %d sources, the recipe %d", len(sources), want)
	}
	for name, sum := range sources {
		if !strings.Contains(pinned, sum+"  "+name+"\n") {
			t.Errorf("built from %s (%s), which the recipe does not pin", name, sum)
		}
	}
}

func TestStdlibHasBytecodeForEverySource(t *testing.T) {
	data, _ := assets.PythonStdlib()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fs.Stat(archive, "json/__init__.py"); err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.File {
		if stem, ok := strings.CutSuffix(path.Base(file.Name), ".py"); ok {
			bytecode := path.Join(path.Dir(file.Name), "__pycache__", stem+".cpython-313.pyc")
			if _, err := fs.Stat(archive, bytecode); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestEveryComponentHasItsLicence(t *testing.T) {
	renamed := map[string]string{"python": "cpython", "xz": "liblzma"}
	for component := range readManifest(t).Versions {
		if name, ok := renamed[component]; ok {
			component = name
		}
		if text, err := fs.ReadFile(assets.Licenses(), component+".txt"); len(text) == 0 {
			t.Errorf("no licence for %s: %v", component, err)
		}
	}
}
