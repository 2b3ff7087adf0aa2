package cache

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// sumsFile lists the other files of an entry. The sums find damage, not
// forgery: that is the job of the folder's permissions.
const sumsFile = "sums"

// SelfChecked ends the name of a file that has no sum in that list, because whoever
// loads the entry checks its content, and fails if that is damaged.
const SelfChecked = ".self-checked"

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
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || name == sumsFile {
			return err
		}
		if !d.Type().IsRegular() {
			return fmt.Errorf("%s in %s is not a regular file", name, dir)
		}
		if strings.HasSuffix(name, SelfChecked) {
			list = fmt.Appendln(list, name)
			return nil
		}
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer func() { _ = f.Close() }()
		sum := crc32.NewIEEE()
		size, err := pour(sum, f)
		list = fmt.Appendf(list, "%08x %d %s\n", sum.Sum32(), size, name)
		return err
	})
	return list, err
}

// Touch calls read, which reads a mapping of a file. If that file has been truncated
// or the disk fails, it returns an error where the process would have been killed.
func Touch(read func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		r := recover()
		if _, fault := r.(runtime.Error); fault {
			err = errors.New("a mapped file can no longer be read")
		} else if r != nil {
			panic(r)
		}
	}()
	read()
	return nil
}
