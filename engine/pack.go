package engine

import "io/fs"

// Pack is a set of Python packages that comes with an interpreter able to load them,
// for the wasm engine. Package science has one.
type Pack struct {
	// Name is what "ijfw-wasm packages" calls it.
	Name string

	// Modules are the top-level modules that a script wants the pack for.
	Modules []string

	// Extras are the further ones that those bring along.
	Extras []string

	// About tells a script's author what there is, in whole sentences.
	About string

	// Dir is the absolute host folder that it is installed in, which no script may reach.
	Dir string

	// Open returns the installed pack, or an error that wraps [fs.ErrNotExist] if there is
	// none. It is cheap, safe for concurrent use, and never returns two different packs.
	Open func() (*PackContents, error)
}

// Installed reports whether there is a pack, and scripts can use it.
func (p *Pack) Installed() bool {
	if p == nil {
		return false
	}
	_, err := p.Open()
	return err == nil
}

// PackContents is what an installed [Pack] adds to the engine.
type PackContents struct {
	// Wasm stands in for the embedded CPython, and has the same interface. SHA256 is its sum.
	Wasm   []byte
	SHA256 string

	// Trees are mounted read-only beside Python's own libraries, by guest path. They
	// never change. Their files are an [io.ReaderAt] each, and are never closed.
	Trees map[string]fs.FS

	// Preloads are the images that there are besides the bare one, from the smallest.
	Preloads []Preload

	// Digest changes whenever a file of any tree does.
	Digest string
}

// Preload is an image of a pack's interpreter that has imported some of its packages.
type Preload struct {
	Name string

	// For lists the modules that it is worth using for, and no smaller image is.
	For []string

	// Trees are mounted in this image alone, and tell its boot what to import.
	Trees map[string]fs.FS
}
