package pysite

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"
)

// What following a script's imports reads and looks for is bounded.
const (
	maxFollowed = 100
	maxText     = 2 << 20
	maxImports  = 5000
)

// importers are the standard modules that import what their callers or their data name.
var importers = strings.Fields(`cProfile code doctest importlib pdb pickle pkgutil profile pydoc
	runpy shelve site timeit trace unittest zipimport`)

// Reach is what a script may come to import.
type Reach struct {
	// Found holds those of the modules sought that it names.
	Found []string

	// Unsure says that it may import others too: it computes a name, or has an import
	// that could not be followed.
	Unsure bool
}

// Follow looks for the top-level modules sought in the imports of a script, and of the
// modules that those lead to. It calls open, for the files and the order in which an
// import tries them, only if the script goes beyond the standard library. A nil
// tree has no files.
func Follow(script []byte, sought []string, open func() (Tree, []Place)) Reach {
	f := follower{sought: sought, open: sync.OnceValues(open), pending: []module{{code: script}}}
	for ; len(f.pending) > 0; f.pending = f.pending[1:] {
		f.scan(f.pending[0])
	}
	return f.Reach
}

type module struct {
	dir  string
	code []byte
}

type follower struct {
	Reach
	sought  []string
	open    func() (Tree, []Place)
	pending []module

	listings      map[string][]string
	queued        []string
	text, imports int
}

func (f *follower) scan(m module) {
	computes := calls(m.code, "__import__") || calls(m.code, "exec") || calls(m.code, "eval")
	for name := range Imports(m.code) {
		if f.imports++; f.imports > maxImports {
			computes = true
			break
		}
		switch top, _, _ := strings.Cut(name, "."); {
		case slices.Contains(f.sought, top):
			f.find(top)
		case IsStandard(top):
			computes = computes || slices.Contains(importers, top) || strings.HasPrefix(name, "logging.config")
		case top != "host" && !f.follow(m.dir, name):
			f.Unsure = true
		}
	}
	if computes {
		f.Unsure = true
		for _, name := range f.sought {
			if bytes.Contains(m.code, []byte(name)) {
				f.find(name)
			}
		}
	}
}

func (f *follower) find(name string) {
	if !slices.Contains(f.Found, name) {
		f.Found = append(f.Found, name)
	}
}

// calls reports whether code may call a built-in function, in a string or out of one.
func calls(code []byte, function string) bool {
	for at := 0; ; {
		i := bytes.Index(code[at:], []byte(function))
		if i < 0 {
			return false
		}
		start := at + i
		at = start + len(function)
		if (start == 0 || !isWord(code[start-1])) && (at == len(code) || !isWord(code[at])) {
			return true
		}
	}
}

// follow queues the files that an import in the folder dir runs, and reports whether it found the first.
func (f *follower) follow(dir, name string) bool {
	if rest := strings.TrimLeft(name, "."); rest != name {
		dir = path.Join(dir, strings.Repeat("../", len(name)-len(rest)-1))
		inPackage := f.descend(dir, "__init__")
		return f.descend(dir, rest) || inPackage
	}
	_, places := f.open()
	found := false
	for _, place := range places { // all, since a bare folder does not end the search
		if place.Module == "" {
			found = f.descend(place.Path, name) || found
		} else if rest, ok := strings.CutPrefix(name+".", place.Module+"."); ok {
			found = f.descend(path.Dir(place.Path), path.Base(place.Path)+"."+rest) || found
		}
	}
	return found
}

// descend queues each module of a dotted name below dir, and reports whether there was one.
func (f *follower) descend(dir, name string) (found bool) {
	for part := range strings.SplitSeq(name, ".") {
		if part == "*" { // a package's __all__ may name modules
			f.Unsure = true
		}
		if f.has(dir, part+".py") {
			f.queue(dir, part+".py")
			return true
		}
		if !f.has(dir, part) {
			break
		}
		if dir = path.Join(dir, part); f.has(dir, "__init__.py") {
			f.queue(dir, "__init__.py")
			found = true
		}
	}
	return found
}

func (f *follower) has(dir, name string) bool {
	names, listed := f.listings[dir]
	if !listed {
		if f.listings == nil {
			f.listings = map[string][]string{}
		}
		if tree, _ := f.open(); tree != nil {
			names = tree.List(dir)
		}
		f.listings[dir] = names
	}
	_, found := slices.BinarySearch(names, name)
	return found
}

func (f *follower) queue(dir, name string) {
	file := path.Join(dir, name)
	switch {
	case slices.Contains(f.queued, file):
	case len(f.queued) == maxFollowed, f.text == maxText:
		f.Unsure = true
	default:
		tree, _ := f.open()
		code := tree.Read(file, maxText-f.text)
		f.text += len(code)
		f.Unsure = f.Unsure || f.text == maxText
		f.queued, f.pending = append(f.queued, file), append(f.pending, module{dir, []byte(code)})
	}
}
