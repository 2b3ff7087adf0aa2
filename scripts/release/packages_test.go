package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestVersionsAreSpelledForPython(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3":                             "1.2.3",
		"v1.2.3+dirty":                       "1.2.3+dirty",
		"v1.2.3-rc.1":                        "1.2.3rc1",
		"v1.2.3-beta2":                       "1.2.3b2",
		"v0.0.0-20260304050608-012345678901": "0.0.0.dev20260304050608+g012345678901",
		"v1.2.4-0.20260304050608-0123456789ab+dirty": "1.2.4.dev20260304050608+g0123456789ab.dirty",
		"v1.2.3-rc.1.0.20260304050608-0123456789ab":  "1.2.3rc1.post0.dev20260304050608+g0123456789ab",
		"v1.2.3-nightly": "",
		"(devel)":        "",
	} {
		if got, err := pythonVersion(version); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", version, got, err, want)
		}
	}
}

func TestEachWheelRecordsItsFilesAndTags(t *testing.T) {
	src, err := readSources(os.DirFS("../.."))
	must(t, err)
	for _, target := range targets {
		wheel, err := binary{target, []byte("binary"), "v1.2.3", committed}.wheel(src)
		must(t, err)
		files, err := zip.NewReader(bytes.NewReader(wheel.data), int64(len(wheel.data)))
		must(t, err)
		read := func(name string) []byte {
			data, err := fs.ReadFile(files, name)
			must(t, err)
			return data
		}
		const info = "ijfw_wasm-1.2.3.dist-info/"
		rows, err := csv.NewReader(bytes.NewReader(read(info + "RECORD"))).ReadAll()
		if must(t, err); len(rows) != len(files.File) {
			t.Fatalf("%s records %d of %d files", wheel.name, len(rows), len(files.File))
		}
		for _, row := range rows[:len(rows)-1] {
			data := read(row[0])
			if sum := sha256.Sum256(data); row[1] != "sha256="+base64.RawURLEncoding.EncodeToString(sum[:]) || row[2] != fmt.Sprint(len(data)) {
				t.Errorf("%s has the wrong row %q", wheel.name, row)
			}
		}
		for tag := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(wheel.name, "ijfw_wasm-1.2.3-py3-none-"), ".whl"), ".") {
			if !bytes.Contains(read(info+"WHEEL"), []byte("\nTag: py3-none-"+tag+"\n")) {
				t.Errorf("%s lacks the tag %q", wheel.name, tag)
			}
		}
		if stat, err := fs.Stat(files, "ijfw_wasm/bin/"+target.executable()); err != nil || stat.Mode() != 0o755 {
			t.Errorf("%s has no executable command: %v", wheel.name, err)
		}
		if read("ijfw_wasm/py.typed"); !bytes.Contains(read(info+"licenses/THIRD_PARTY_LICENSES"), []byte("Python Software Foundation")) {
			t.Errorf("%s lacks CPython's licence", wheel.name)
		}
	}
}

func TestTheNpmClientNamesEachPlatformsPackage(t *testing.T) {
	src, err := readSources(os.DirFS("../.."))
	must(t, err)
	type manifest struct {
		Name, Version, Main, Types string
		OS, CPU                    []string
		Bin, OptionalDependencies  map[string]string
	}
	unpack := func(pack func(*sources) (member, error)) (m manifest, files fstest.MapFS) {
		packed, err := pack(src)
		must(t, err)
		files = untar(t, packed.data)
		must(t, json.Unmarshal(files["package/package.json"].Data, &m))
		return m, files
	}
	client, files := unpack(binary{version: "v1.2.3+dirty", committed: committed}.npmClient)
	for _, name := range []string{client.Main, client.Types, "index.mjs", "index.d.mts", "README.md", "LICENSE"} {
		if files["package/"+name] == nil {
			t.Errorf("the client lacks %s", name)
		}
	}
	var names []string
	for _, target := range targets {
		m, files := unpack(binary{target, []byte("binary"), "v1.2.3", committed}.npmBinary)
		if names = append(names, m.OS[0]+"-"+m.CPU[0]); m.Name != "ijfw-wasm-"+names[len(names)-1] || client.OptionalDependencies[m.Name] != "1.2.3" || m.Version != "1.2.3" {
			t.Errorf("the client asks for %v, and %s has %+v", client.OptionalDependencies, target, m)
		}
		if file := files["package/"+m.Bin[command]]; file == nil || file.Mode != 0o755 || files["package/THIRD_PARTY_LICENSES"] == nil {
			t.Errorf("%s lacks an executable command or its licences", m.Name)
		}
	}
	if want := []string{"darwin-x64", "darwin-arm64", "linux-x64", "linux-arm64", "win32-x64", "win32-arm64"}; !slices.Equal(names, want) {
		t.Errorf("the platforms are %q, not %q", names, want)
	}
}

func TestAnotherFolderIsRefused(t *testing.T) {
	if _, err := readSources(fstest.MapFS{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func untar(t *testing.T, data []byte) fstest.MapFS {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	files, archive := fstest.MapFS{}, tar.NewReader(plain)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		must(t, err)
		content, err := io.ReadAll(archive)
		must(t, err)
		files[header.Name] = &fstest.MapFile{Data: content, Mode: header.FileInfo().Mode()}
	}
}
