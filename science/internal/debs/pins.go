// Package debs installs a pinned set of Debian packages as one archive, and reads that
// archive. It only unpacks: no script of a package is run, and no name in one becomes
// a path on the host.
package debs

import (
	"fmt"
	"net/url"
	"path"
	"strings"
)

// Set is a list of packages, and what is made of them.
type Set struct {
	Packages []Package

	// Keep reports whether a regular file of a package belongs in the archive.
	Keep func(name string) bool

	// Digest is the sum of the archive's index, which has the sum of each file.
	Digest string
}

// Package is one .deb file.
type Package struct {
	Path   string // below a mirror's root
	Size   int64
	SHA256 string
	SHA1   string // its name in the snapshot archive, and no check
}

// Name returns the package's name.
func (p Package) Name() string {
	name, _, _ := strings.Cut(path.Base(p.Path), "_")
	return name
}

// isFile reports whether a file has the package's name, as a mirror or as apt spells it.
// Only apt writes the version's epoch.
func (p Package) isFile(name string) bool {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	if before, version, hasEpoch := strings.Cut(name, ":"); hasEpoch {
		name = strings.TrimRight(before, "0123456789") + version
	}
	return name == path.Base(p.Path)
}

// Size returns the bytes of all the packages.
func (s Set) Size() (total int64) {
	for _, p := range s.Packages {
		total += p.Size
	}
	return total
}

// ParsePins reads a list with a line for each package, and one with the digest.
func ParsePins(text string) (set Set, err error) {
	for line := range strings.Lines(text) {
		if digest, ok := strings.CutPrefix(line, "digest "); ok {
			set.Digest = strings.TrimSpace(digest)
		} else if strings.TrimSpace(line) != "" && line[0] != '#' {
			var p Package
			if _, err := fmt.Sscan(line, &p.Path, &p.Size, &p.SHA256, &p.SHA1); err != nil {
				return set, fmt.Errorf("%q: %w", line, err)
			}
			set.Packages = append(set.Packages, p)
		}
	}
	return set, nil
}
