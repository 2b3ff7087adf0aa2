package machine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// A runtime is slow to load a module from its own cache: it hashes and validates
// bodies that are compiled already, and then reads all of their code. So it is given
// a skeleton, the module with each body replaced by a trap, under whose name it finds
// the code of a single function. The real code is then grafted in its place.
//
// A version that we have not read may keep more than that for a module, so it gets
// the whole module and its own cache.

// storedVersion changes with the format of the files below.
const storedVersion = 3

const (
	moduleFile = "module.wasm" // what Load gives to the runtime
	codeFile   = "code" + cache.SelfChecked
	indexFile  = "index" // the code's CRC-32 and then where each function starts, four bytes each
)

func grafts() bool { return Version() == knownVersion && Slowness() == "" }

// Compile compiles a module. If dir is not empty, [Program.Store] must be given the same.
func Compile(ctx context.Context, imports []Import, module []byte, dir string) (*Program, error) {
	if grafts() {
		dir = ""
	}
	return compile(ctx, imports, module, dir)
}

// Store fills dir for [Load], with the module that p was compiled from. p may be in use.
func (p *Program) Store(ctx context.Context, module []byte, dir string) error {
	if !grafts() {
		return os.WriteFile(filepath.Join(dir, moduleFile), module, 0o600)
	}
	own, err := p.body()
	if err != nil {
		return err
	}
	return errors.Join(storeSkeleton(ctx, module, dir), saveCode(own, dir))
}

func storeSkeleton(ctx context.Context, module []byte, dir string) error {
	m, err := wasmbin.Decode(module)
	if err != nil {
		return err
	}
	const noLocals = 0
	trap := [][]byte{{noLocals, byte(wasmbin.Unreachable), byte(wasmbin.End)}}
	n, _ := m.Vector(wasmbin.CodeSection)
	m.SetCode(slices.Repeat(trap, int(n)))
	m[wasmbin.CustomSection] = nil
	skeleton := m.Encode()

	// The stub has all the types, because wazy stores the code that enters a function of each.
	stub := &wasmbin.Module{wasmbin.TypeSection: m[wasmbin.TypeSection], wasmbin.FunctionSection: {1, 0}}
	stub.SetCode(trap)

	from, err := cacheFileOf(ctx, stub.Encode(), dir)
	if err != nil {
		return err
	}
	to, err := cacheFileOf(ctx, skeleton, dir)
	if err != nil {
		return err
	}
	return errors.Join(os.Rename(from, to), os.WriteFile(filepath.Join(dir, moduleFile), skeleton, 0o600))
}

// cacheFileOf compiles a module, which is how to learn where in dir the runtime will look for it.
func cacheFileOf(ctx context.Context, module []byte, dir string) (string, error) {
	before := cacheFiles(dir)
	p, err := compile(ctx, nil, module, dir)
	if err != nil {
		return "", err
	}
	for name := range cacheFiles(dir) {
		if _, old := before[name]; !old {
			return name, p.Close()
		}
	}
	return "", errors.Join(errors.New(Name+" stored no code"), p.Close())
}

// cacheFiles returns the size of each of the runtime's files, by path. It keeps one a module, in a subfolder of dir.
func cacheFiles(dir string) map[string]int64 {
	sizes := map[string]int64{}
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		files, _ := os.ReadDir(filepath.Join(dir, folder.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				sizes[filepath.Join(dir, folder.Name(), file.Name())] = info.Size()
			}
		}
	}
	return sizes
}

// Load loads what Store has left in dir. It checks the code, and the caller has checked
// the other files. Until [Program.Detach], they may be removed but not changed.
func Load(ctx context.Context, imports []Import, dir string) (*Program, error) {
	if !grafts() {
		return loadModule(ctx, imports, dir)
	}
	var stored *code
	opened := make(chan error, 1)
	go func() { // which takes about as long as the skeleton
		var err error
		stored, err = openCode(dir)
		opened <- err
	}()
	p, err := loadModule(ctx, imports, dir)
	if err = cmp.Or(<-opened, err); err == nil {
		err = p.replaceCode(stored)
	}
	if err == nil {
		return p, nil
	}
	if stored != nil {
		free(stored.bytes)
	}
	if p != nil {
		err = errors.Join(err, p.Close())
	}
	return nil, err
}

func loadModule(ctx context.Context, imports []Import, dir string) (*Program, error) {
	before := cacheFiles(dir)
	module, err := os.ReadFile(filepath.Join(dir, moduleFile))
	if err != nil {
		return nil, err
	}
	p, err := compile(ctx, imports, module, dir)
	// Code for another processor has another name. An interpreter would ignore the code, and run the traps.
	if err == nil && (!maps.Equal(before, cacheFiles(dir)) || (p.Slowness != "" && len(before) > 0)) {
		return nil, errors.Join(errors.New(Name+" did not accept the stored code"), p.Close())
	}
	return p, err
}
