//go:build unix

package vfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// inner returns a folder that holds a file, a folder and a link to each, and lies beside another file.
func inner(t *testing.T) (dir *folderHandle, path string) {
	path = filepath.Join(t.TempDir(), "inner")
	err := errors.Join(os.MkdirAll(path+"/folder", 0o755),
		os.WriteFile(path+"/file", []byte("abc"), 0o644), os.WriteFile(path+"/../outer", nil, 0o644),
		os.Symlink("file", path+"/to-file"), os.Symlink("folder", path+"/to-folder"))
	if err == nil {
		dir, err = openFolder(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dir.Close() })
	return dir, path
}

func TestAFolderOpensOnlyItsOwnNamesAndNoLink(t *testing.T) {
	dir, path := inner(t)
	for name, opens := range map[string]bool{"file": true, "to-file": false, "../outer": false, path + "/file": false} {
		file, err := dir.openFile(name, os.O_RDONLY)
		if (err == nil) != opens {
			t.Errorf("the file %s: %v", name, err)
		} else if opens {
			_ = file.Close()
		}
	}
	for name, opens := range map[string]bool{"folder": true, "to-folder": false, "to-folder/.": false, "..": false} {
		folder, err := dir.openFolder(name)
		if (err == nil) != opens {
			t.Errorf("the folder %s: %v", name, err)
		} else if opens {
			_ = folder.Close()
		}
	}
	_, stat := dir.Lstat("../outer")
	for i, err := range []error{
		stat, dir.Mkdir("../new", 0o755), dir.Chmod("../outer", 0o600), dir.Chtimes("..", time.Now(), time.Now()), dir.remove("../outer", Regular),
	} {
		if errnoOf(err) != EINVAL {
			t.Errorf("call %d outside the folder: %v", i, err)
		}
	}
}

func TestReadingFollowsAFileThatChangesItsLength(t *testing.T) {
	dir, path := inner(t)
	file, err := dir.openFile("file", os.O_RDONLY)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.Stat(); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"abc", "abcdef", "a", ""} {
		if err := os.WriteFile(path+"/file", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
		buffer := make([]byte, 10)
		if n, err := file.ReadAt(buffer, 0); string(buffer[:n]) != want || !errors.Is(err, io.EOF) {
			t.Errorf("read %q and %v, want %q", buffer[:n], err, want)
		}
	}
}
