package cache

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// sumsFile lists the other files of an entry. The sums find damage, not
// forgery: that is the job of the folder's permissions.
const sumsFile = "sums"

func seal(dir string) error {
	sums, err := listSums(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, sumsFile), sums, 0o600)
}

func verify(dir string) error {
	want, err := os.ReadFile(filepath.Join(dir, sumsFile))
	if err != nil {
		return err
	}
	got, err := listSums(dir)
	if err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("%s is damaged", dir)
	}
	return err
}

func listSums(dir string) (list []byte, err error) {
	buffer := make([]byte, 128<<10)
	files := os.DirFS(dir)
	err = fs.WalkDir(files, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || name == sumsFile {
			return err
		}
		if !d.Type().IsRegular() {
			return fmt.Errorf("%s in %s is not a regular file", name, dir)
		}
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		sum := crc32.NewIEEE()
		size, err := io.CopyBuffer(sum, struct{ io.Reader }{f}, buffer) // hides WriteTo, which has a smaller buffer
		list = fmt.Appendf(list, "%08x %d %s\n", sum.Sum32(), size, name)
		return err
	})
	return list, err
}
