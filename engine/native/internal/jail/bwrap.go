package jail

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail/confine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// Bwrap confines with bubblewrap: new namespaces, and a root that holds only the grants.
var Bwrap = Wrapper{
	Kind:    "bwrap",
	Command: bwrapCommand,
	Mounts:  true,
	Fix:     "install bubblewrap 0.7 or later, and let it create user namespaces",
}

func bwrapCommand(spec *Spec, argv []string, program func(string) (string, error)) ([]string, error) {
	path, err := program("bwrap")
	if err != nil {
		return nil, err
	}
	if err := spec.checkCovers(); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// bwrap's own first process would be open to the script, and is under no filter.
	args := []string{path, "--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"}
	if spec.Network {
		args = append(args, "--share-net")
	}
	inMemory := func(dir string) []string {
		if spec.TempBytes > 0 {
			return []string{"--size", strconv.FormatInt(spec.TempBytes, 10), "--tmpfs", dir}
		}
		return []string{"--tmpfs", dir}
	}

	// A mount covers earlier ones, so ours follow a grant of / and precede the rest.
	layers := spec.mounts()
	// Root needs no capability to write the kernel's settings in /proc.
	sealed := []string{"/dev", "/proc"}
	if len(layers) > 0 && layers[0].path == "/" {
		args, layers = append(args, layers[0].bwrapArgs()...), layers[1:]
	} else {
		args, sealed = append(args, inMemory("/tmp")...), append(sealed, "/")
	}
	args = append(append(args, "--proc", "/proc", "--dev", "/dev"), inMemory("/dev/shm")...)
	for _, l := range layers {
		if l.kind == layerMasked && !l.isFile() {
			if sealed = append(sealed, l.path); slices.Contains(spec.Closed, l.source) {
				args = append(args, "--perms", "0000")
			}
		}
		args = append(args, l.bwrapArgs()...)
	}
	for _, link := range spec.unseenLinks() {
		args = append(args, "--symlink", spec.Links[link], link)
	}
	for _, dir := range sealed {
		args = append(args, "--remount-ro", dir)
	}
	// bwrap binds the host's own devices, and cannot make them read-only and leave them usable.
	return append([]string{self}, confine.SealArgs(slices.Concat(args, []string{"--chdir", spec.Dir, "--"}, argv))...), nil
}

func (l layer) bwrapArgs() []string {
	switch {
	case l.kind == layerWritable:
		return []string{"--bind", l.source, l.path}
	case l.kind == layerReadOnly:
		return []string{"--ro-bind", l.source, l.path}
	case l.isFile(): // on such a mount a device cannot be opened
		return []string{"--ro-bind", os.DevNull, l.path}
	default:
		return []string{"--tmpfs", l.path}
	}
}

// layer is one path of a [Spec], as a mount.
type layer struct {
	path   string
	kind   layerKind
	source string // where the host has it
}

func (l layer) isFile() bool {
	info, err := os.Lstat(l.source)
	return err == nil && !info.IsDir()
}

type layerKind int

const (
	layerMasked layerKind = iota
	layerReadOnly
	layerWritable
)

// layers returns the paths of s, each after those that contain it.
func (s *Spec) layers() []layer {
	var all []layer
	for kind, paths := range [...][]string{layerMasked: s.Masked, layerReadOnly: s.ReadOnly, layerWritable: s.Writable} {
		for _, path := range paths {
			all = append(all, layer{path, layerKind(kind), path})
		}
	}
	return sorted(all)
}

func sorted(layers []layer) []layer {
	slices.SortStableFunc(layers, func(a, b layer) int { return cmp.Compare(a.path, b.path) })
	return layers
}

// mounts is layers, with those of the views.
func (s *Spec) mounts() []layer {
	layers := s.layers()
	all := slices.Clone(layers)
	for view, dir := range s.Views {
		all = append(all, layer{view, layerAt(layers, dir), dir})
		for _, l := range layers {
			if rest, ok := strings.CutPrefix(l.path, dir+"/"); ok {
				all = append(all, layer{view + "/" + rest, l.kind, l.source})
			}
		}
	}
	return sorted(all)
}

// layerAt returns the kind of the longest layer that contains path, or layerMasked.
func layerAt(layers []layer, path string) layerKind {
	for _, l := range slices.Backward(layers) {
		if hostfs.Within(path, l.path) {
			return l.kind
		}
	}
	return layerMasked
}

// checkCovers is for a wrapper that hides a file by mounting over it. That covers one name,
// and NTFS, FAT and the like also find .env as ENV~1 or .ENV.
func (s *Spec) checkCovers() error {
	for _, path := range s.Closed {
		dir, err := os.OpenRoot(filepath.Dir(path))
		if err != nil {
			return err
		}
		aliased := hostfs.GivesSecondNames(dir)
		if _ = dir.Close(); aliased {
			return fmt.Errorf("it cannot hide %q, whose file system may find it under other names too: use landlock", path)
		}
	}
	return nil
}

// unseenLinks returns the links that no grant shows.
func (s *Spec) unseenLinks() []string {
	layers := s.layers()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Links)), func(link string) bool {
		return layerAt(layers, link) != layerMasked
	})
}
