// Command pin prints the science pack's list of pins, science.txt. It takes the folder that holds
// the .deb files, and reads their paths on a mirror from stdin, one a line.
package main

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ijfw/ijfw-wasm/science/internal/debs"
)

const heading = `# The science pack: Debian trixie's packages for armel. Each line has a path on a mirror, a size, a SHA-256,
# and the SHA-1 that names the file in the snapshot archive. The digest is that of the unpacked files.
# To write it: go run ./science/internal/debs/pin FOLDER-OF-DEBS <PATHS`

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pin FOLDER <PATHS")
	}
	set, folder := debs.Set{Keep: debs.Science().Keep}, os.Args[1]
	for _, name := range strings.Fields(string(must(io.ReadAll(os.Stdin)))) {
		data := must(os.ReadFile(filepath.Join(folder, path.Base(name))))
		set.Packages = append(set.Packages, debs.Package{
			Path: name, Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), SHA1: fmt.Sprintf("%x", sha1.Sum(data)),
		})
	}
	// The largest first, so that no processor is left with one at the end.
	slices.SortStableFunc(set.Packages, func(a, b debs.Package) int { return int(b.Size - a.Size) })
	digest := must(set.Write(context.Background(), io.Discard, []debs.Origin{must(debs.Folder(folder))}, func(int64, int64, string) {}))
	fmt.Println(heading)
	for _, p := range set.Packages {
		fmt.Println(p.Path, p.Size, p.SHA256, p.SHA1)
	}
	fmt.Println("digest", digest)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
