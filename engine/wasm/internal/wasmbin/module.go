// Package wasmbin reads and writes as much of the WebAssembly 2.0 binary format
// as rewriting a module takes. It does not validate; wazero does that.
package wasmbin

import (
	"bytes"
	"errors"
)

// Section ids.
const (
	CustomSection = iota
	TypeSection
	ImportSection
	FunctionSection
	TableSection
	MemorySection
	GlobalSection
	ExportSection
	StartSection
	ElementSection
	CodeSection
	DataSection
	DataCountSection
)

// Kinds of import and export.
const (
	KindFunc = iota
	KindTable
	KindMemory
	KindGlobal
)

// Value types, and the markers that stand in their place.
const (
	I32       = 0x7f
	I64       = 0x7e
	FuncType  = 0x60
	EmptyType = 0x40
)

const header = "\x00asm\x01\x00\x00\x00"

var sectionOrder = [...]byte{
	TypeSection, ImportSection, FunctionSection, TableSection, MemorySection, GlobalSection,
	ExportSection, StartSection, ElementSection, DataCountSection, CodeSection, DataSection,
	CustomSection,
}

// NamesHeader opens the custom section that names functions for a profiler.
const NamesHeader = "\x04name"

// Module holds the contents of each section by id; nil means absent.
// The only custom section that it holds is that of names.
type Module [DataCountSection + 1][]byte

// Decode splits a module into sections that share its bytes.
func Decode(wasm []byte) (*Module, error) {
	rest, ok := bytes.CutPrefix(wasm, []byte(header))
	if !ok {
		return nil, errors.New("not a WebAssembly module")
	}
	var m Module
	r := Reader{Rest: rest}
	for r.More() {
		id, body := r.Byte(), r.Sized()
		switch {
		case id == CustomSection:
			if bytes.HasPrefix(body, []byte(NamesHeader)) {
				m[id] = body
			}
		case int(id) >= len(m):
			r.Failf("unsupported section %d", id)
		case m[id] != nil:
			r.Failf("section %d appears twice", id)
		default:
			m[id] = body
		}
	}
	return &m, r.Err
}

// Encode returns the module in the binary format.
func (m *Module) Encode() []byte {
	size := len(header)
	for _, body := range m {
		size += 6 + len(body)
	}
	out := append(make([]byte, 0, size), header...)
	for _, id := range sectionOrder {
		if m[id] != nil {
			out = AppendSized(append(out, id), m[id])
		}
	}
	return out
}

// Vector returns the number of entries in a section and a reader at the first.
func (m *Module) Vector(id int) (uint32, *Reader) {
	r := &Reader{Rest: m[id]}
	if m[id] == nil {
		return 0, r
	}
	return r.Count(), r
}

// Append adds an encoded entry to a section, and returns its place there.
func (m *Module) Append(id int, entry []byte) uint32 {
	n, r := m.Vector(id)
	m[id] = append(append(AppendU32(nil, n+1), r.Rest...), entry...)
	return n
}
