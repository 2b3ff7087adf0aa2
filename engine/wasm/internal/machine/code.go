package machine

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
)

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

func saveCode(b body, dir string) error {
	index := binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(*b.code))
	for _, start := range *b.starts {
		index = binary.LittleEndian.AppendUint32(index, uint32(start))
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, indexFile), index, 0o600), os.WriteFile(filepath.Join(dir, codeFile), *b.code, 0o600))
}

// code is what saveCode saved, made executable.
type code struct {
	bytes  []byte
	starts []int
	sum    uint32
	mapped bool // from its file
}

// openCode maps the code in dir if it can, and otherwise copies it.
func openCode(dir string) (*code, error) {
	index, err := os.ReadFile(filepath.Join(dir, indexFile))
	if err != nil || len(index) < 4 {
		return nil, errors.Join(errors.New("the stored code has no index"), err)
	}
	c := &code{sum: binary.LittleEndian.Uint32(index), starts: make([]int, len(index)/4-1)}
	for i := range c.starts {
		c.starts[i] = int(binary.LittleEndian.Uint32(index[4+4*i:]))
	}

	f, err := os.Open(filepath.Join(dir, codeFile))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if c.bytes, c.mapped = mapCode(f, int(info.Size())); !c.mapped {
		if c.bytes, err = readCode(f, int(info.Size())); err != nil {
			return nil, err
		}
	}
	if err := c.check(c.bytes); err != nil {
		free(c.bytes)
		return nil, err
	}
	return c, nil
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

var errDamaged = errors.New("the stored code is damaged")

// check fails unless data is the code as it was saved.
func (c *code) check(data []byte) error {
	var sum uint32
	if cache.Touch(func() { sum = crc32.ChecksumIEEE(data) }) != nil || sum != c.sum {
		return errDamaged
	}
	return nil
}

// graft is stored code that stands in for a stub's.
type graft struct {
	into   body
	stub   []byte
	detach func() error
}

// replaceCode takes ownership of c, unless it fails.
func (p *Program) replaceCode(c *code) error {
	into, err := p.body()
	if err == nil {
		p.graft = &graft{into: into, stub: *into.code, detach: sync.OnceValue(c.makePrivate)}
		*into.code, *into.starts = c.bytes, c.starts
	}
	return err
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
