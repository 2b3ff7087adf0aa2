package vfs

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// target reads a link. The text of a host's link is a host path, so one that is absolute
// or leaves the mount is translated; it is unreachable when no mount shows it.
func (f *FS) target(link *node) (target string, reachable bool, errno Errno) {
	if link.own != nil {
		return link.own.text, true, OK
	}
	text, errno := f.linkText(link)
	if errno != OK {
		return "", false, errno
	}
	target = guestName(filepath.ToSlash(text))
	host := filepath.ToSlash(filepath.Clean(text))
	if !filepath.IsAbs(text) && !path.IsAbs(target) {
		inside, _ := Below(link.folder.host, link.mount.host)
		if link.mount.top != nil && !within(path.Join(inside, target), "..") {
			return target, true, OK
		}
		host = filepath.ToSlash(filepath.Join(link.folder.host, text))
	}
	if link.area != granted {
		return target, false, OK
	}
	guest, ok := f.guestPath(host, link.mount)
	if !ok && onWindows { // where a junction may spell the project in another case, or by way of another junction
		if resolved, err := hostfs.Follow(filepath.FromSlash(host)); err == nil {
			guest, ok = f.guestPath(filepath.ToSlash(resolved), link.mount)
		}
	}
	if ok {
		return guest, true, OK
	}
	return target, false, OK
}

func (f *FS) linkText(link *node) (string, Errno) {
	root, name, errno := f.locate(link)
	if errno != OK {
		return "", errno
	}
	text, err := root.Readlink(name)
	return text, errnoOf(err)
}

// guestPath returns where a host path shows, in the preferred mount if it can.
func (f *FS) guestPath(host string, preferred *node) (string, bool) {
	candidates, longest := []string{host}, 0
	for spelled, resolved := range f.cfg.Rules.Aliases {
		if rest, ok := Below(host, filepath.ToSlash(spelled)); ok && len(spelled) > longest {
			candidates, longest = []string{path.Join(filepath.ToSlash(resolved), rest), host}, len(spelled)
		}
	}
	for _, candidate := range candidates {
		for _, mount := range slices.Concat([]*node{preferred}, f.tops) {
			if rest, ok := Below(candidate, mount.host); ok {
				return path.Join(mount.guest, rest), true
			}
		}
	}
	return "", false
}

// Readlink returns a link's target, as a guest path where it has one.
func (f *FS) Readlink(from, name string) (string, Errno) {
	n, errno := f.find(from, name, false)
	if errno != OK {
		return "", errno
	}
	if n.kind != Link {
		return "", EINVAL
	}
	target, _, errno := f.target(n)
	return target, errno
}
