package machine

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// Loading a module from wazero's cache spends most of its time on hashing and
// validating function bodies that are compiled already. So a program's cache
// entry holds a skeleton, the module with each body replaced by a trap, and the
// real machine code is filed as the skeleton's. This file alone knows that wazero
// keeps one file a module, in one subfolder.

// moduleFile is the module that Load gives to wazero.
const moduleFile = "module.wasm"

// Store completes dir, to which [Compile] has just written module's code.
// If wazero's cache is not laid out as expected, it stores the whole module.
func Store(ctx context.Context, link Linker, module []byte, dir string) error {
	if before := codeFiles(dir); len(before) == 1 {
		skeleton, err := skeletonOf(module)
		if err != nil {
			return err
		}
		// Compiling the skeleton is how to learn the name under which wazero will look for it.
		p, err := Compile(ctx, link, skeleton, dir)
		if err != nil {
			return err
		}
		if err := p.Close(); err != nil {
			return err
		}
		if added := codeFiles(dir); len(added) == 2 {
			code := anyKey(before)
			delete(added, code)
			if err := os.Rename(code, anyKey(added)); err != nil {
				return err
			}
			module = skeleton
		}
	}
	return os.WriteFile(filepath.Join(dir, moduleFile), module, 0o600)
}

// Load loads what Store has left in dir.
func Load(ctx context.Context, link Linker, dir string) (*Program, error) {
	before := codeFiles(dir)
	module, err := os.ReadFile(filepath.Join(dir, moduleFile))
	if err != nil {
		return nil, err
	}
	p, err := Compile(ctx, link, module, dir)
	// An interpreter would ignore the code, and run the skeleton's traps.
	if err == nil && (!maps.Equal(before, codeFiles(dir)) || (p.Slowness != "" && len(before) > 0)) {
		return nil, errors.Join(errors.New("wazero did not accept the stored code"), p.Close())
	}
	return p, err
}

func skeletonOf(module []byte) ([]byte, error) {
	m, err := wasmbin.Decode(module)
	if err != nil {
		return nil, err
	}
	n, _ := m.Vector(wasmbin.CodeSection)
	const noLocals = 0
	m.SetCode(slices.Repeat([][]byte{{noLocals, byte(wasmbin.Unreachable), byte(wasmbin.End)}}, int(n)))
	return m.Encode(), nil
}

// codeFiles returns the size of each file in the subfolders of dir, by path.
func codeFiles(dir string) map[string]int64 {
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

func anyKey(m map[string]int64) string {
	for key := range m {
		return key
	}
	return ""
}
