package machine

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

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
const storedVersion = 2

const (
	moduleFile = "module.wasm" // what Load gives to the runtime
	codeFile   = "code"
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
	index := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(*own.code))
	for _, start := range *own.starts {
		index = binary.LittleEndian.AppendUint32(index, uint32(start))
	}
	return errors.Join(storeSkeleton(ctx, module, dir),
		os.WriteFile(filepath.Join(dir, indexFile), index, 0o600),
		os.WriteFile(filepath.Join(dir, codeFile), *own.code, 0o600))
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

// Load loads what Store has left in dir, whose files the caller has checked. Until
// [Program.Detach], they may be removed but not changed.
func Load(ctx context.Context, imports []Import, dir string) (*Program, error) {
	before := cacheFiles(dir)
	module, err := os.ReadFile(filepath.Join(dir, moduleFile))
	if err != nil {
		return nil, err
	}
	p, err := compile(ctx, imports, module, dir)
	if err != nil {
		return nil, err
	}
	// Code for another processor has another name. An interpreter would ignore the code, and run the traps.
	if !maps.Equal(before, cacheFiles(dir)) || (p.Slowness != "" && len(before) > 0) {
		err = errors.New(Name + " did not accept the stored code")
	} else if grafts() {
		err = p.graftFrom(dir)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// body is the fields in which the runtime keeps a module's machine code.
type body struct {
	code   *[]byte
	starts *[]int // of each function in it
}

// body picks the one module that is not the host's.
func (p *Program) body() (body, error) {
	handle := follow(reflect.ValueOf(p.module))
	module := handle.FieldByName("module")
	for all := follow(handle.FieldByName("compiledEngine")).FieldByName("compiledModules").MapRange(); all.Next(); {
		if compiled := follow(all.Value()); compiled.FieldByName("module").Pointer() == module.Pointer() {
			if b := (body{field[[]byte](compiled, "executable"), field[[]int](compiled, "functionOffsets")}); b.code != nil && b.starts != nil {
				return b, nil
			}
		}
	}
	return body{}, errors.New(Name + " does not keep its code where expected")
}

// graft is stored code that stands in for a stub's.
type graft struct {
	into   body
	stub   []byte
	detach func() error
}

func (p *Program) graftFrom(dir string) error {
	into, err := p.body()
	if err != nil {
		return err
	}
	index, err := os.ReadFile(filepath.Join(dir, indexFile))
	if err != nil || len(index) < 4 {
		return errors.Join(errors.New("the stored code has no index"), err)
	}
	sum, starts := binary.LittleEndian.Uint32(index), make([]int, len(index)/4-1)
	for i := range starts {
		starts[i] = int(binary.LittleEndian.Uint32(index[4+4*i:]))
	}
	code, detach, err := openCode(filepath.Join(dir, codeFile), sum)
	if err != nil {
		return err
	}
	p.graft = &graft{into: into, stub: *into.code, detach: sync.OnceValue(detach)}
	*into.code, *into.starts = code, starts
	return nil
}

// remove frees the code, and gives the runtime back what is its own to free.
func (g *graft) remove() {
	if g != nil {
		free(*g.into.code)
		*g.into.code = g.stub
	}
}

// Detach puts the code beyond the reach of changes to its file. p may be in use. If the
// file has changed already, it fails, and to run p could kill the process.
func (p *Program) Detach() error {
	if p.graft == nil {
		return nil
	}
	return p.graft.detach()
}

// readCode returns an executable copy of the size bytes in f.
func readCode(f *os.File, size int) ([]byte, error) {
	code, err := allocate(size)
	if err != nil {
		return nil, err
	}
	if _, err = f.ReadAt(code, 0); err == nil {
		err = makeExecutable(code)
	}
	if err != nil {
		free(code)
		return nil, err
	}
	return code, nil
}

// openCode makes a file executable, as a mapping if it can and else as a copy.
func openCode(name string, sum uint32) (code []byte, detach func() error, err error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	if code, detach := mapCode(f, int(info.Size()), sum); code != nil {
		return code, detach, nil
	}
	code, err = readCode(f, int(info.Size()))
	return code, func() error { return nil }, err
}
