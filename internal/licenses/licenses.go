// Package licenses holds the licences of everything linked into the command.
// After a change of dependencies, run go generate here.
package licenses

//go:generate go test -run TestTextsMatchLinkedModules -update

import (
	"embed"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/ijfw/ijfw-wasm/assets"
)

// texts has our own licence, and under go/ one file for each Go module, named
// by its path with "+" for "/".
//
//go:embed texts
var texts embed.FS

// Write prints each licence under a heading: ours, then those of the
// interpreters, then those of Go and the Go modules.
func Write(w io.Writer) error {
	if err := writeTree(w, texts, "texts/ijfw-wasm.txt"); err != nil {
		return err
	}
	if err := writeTree(w, assets.Licenses(), "."); err != nil {
		return err
	}
	if err := writeTree(w, texts, "texts/go"); err != nil {
		return err
	}
	return writeTree(w, tagged, ".")
}

func writeTree(w io.Writer, files fs.FS, root string) error {
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		title := strings.ReplaceAll(strings.TrimSuffix(path.Base(name), ".txt"), "+", "/")
		_, err = fmt.Fprintf(w, "==== %s ====\n\n%s\n\n", title, strings.Trim(string(text), "\r\n"))
		return err
	})
}
