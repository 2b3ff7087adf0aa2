// Package treesum names a tree of files by its contents.
package treesum

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
)

// Of returns a sum of the names and contents of all the files in trees.
func Of(trees ...fs.FS) (string, error) {
	sum, buffer := sha256.New(), make([]byte, 16<<10)
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			f, err := tree.Open(name)
			if err != nil {
				return err
			}
			defer func() { _ = f.Close() }()
			info, err := f.Stat()
			if err == nil {
				sum.Write(fmt.Appendf(nil, "%q %d\n", name, info.Size()))
				_, err = io.CopyBuffer(sum, f, buffer)
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
