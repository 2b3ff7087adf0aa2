package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"time"
)

var committed = time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC)

func TestArchivesKeepModesAndIgnoreTheTimeZone(t *testing.T) {
	members := []member{{"tool", 0o755, []byte("binary")}}
	for name, format := range map[string]struct {
		pack  func(string, time.Time, []member) ([]byte, error)
		first func(*testing.T, []byte) (string, fs.FileInfo, io.Reader)
	}{"tar": {packTar, firstOfTar}, "zip": {packZip, firstOfZip}} {
		t.Run(name, func(t *testing.T) {
			here, err := format.pack("v1", committed, members)
			must(t, err)
			there, err := format.pack("v1", committed.In(time.FixedZone("", 9*3600)), members)
			if must(t, err); !bytes.Equal(here, there) {
				t.Error("the archives differ")
			}
			path, info, content := format.first(t, here)
			data, err := io.ReadAll(content)
			if must(t, err); path != "v1/tool" || info.Mode() != 0o755 || !info.ModTime().Equal(committed) || string(data) != "binary" {
				t.Errorf("got %s, %s, %s, %q", path, info.Mode(), info.ModTime(), data)
			}
		})
	}
}

func firstOfTar(t *testing.T, data []byte) (string, fs.FileInfo, io.Reader) {
	plain, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	archive := tar.NewReader(plain)
	header, err := archive.Next()
	must(t, err)
	return header.Name, header.FileInfo(), archive
}

func firstOfZip(t *testing.T, data []byte) (string, fs.FileInfo, io.Reader) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	content, err := archive.File[0].Open()
	must(t, err)
	return archive.File[0].Name, archive.File[0].FileInfo(), content
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
