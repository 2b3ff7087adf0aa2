// Package treesum names a tree of files by its contents.
package treesum

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
)

// Of returns a sum of the names and contents of all the files in trees.
func Of(trees ...fs.FS) (string, error) {
	sum := sha256.New()
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			data, err := fs.ReadFile(tree, name)
			sum.Write(fmt.Appendf(nil, "%q %d\n", name, len(data)))
			sum.Write(data)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
