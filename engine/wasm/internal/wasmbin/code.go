package wasmbin

import "errors"

// maxLocals is more than any engine accepts; it keeps sums from overflowing.
const maxLocals = 1 << 20

// Signature counts what a function takes and returns.
type Signature struct{ Params, Results uint32 }

// Body is a function that the module defines.
type Body struct {
	Signature
	Locals uint32 // parameters included
	Code   []byte

	groups uint32
	types  []byte
}

// Functions describes a module's functions.
type Functions struct {
	Types           []Signature
	Imported        []Signature
	Bodies          []Body
	ImportedGlobals uint32
}

// Functions reads the sections that declare and define functions. It refuses an
// imported table or memory.
func (m *Module) Functions() (*Functions, error) {
	f := &Functions{}
	for _, read := range []func(*Module) error{f.readTypes, f.readImports, f.readBodies} {
		if err := read(m); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Count returns the number of functions, imports included.
func (f *Functions) Count() uint32 { return uint32(len(f.Imported) + len(f.Bodies)) }

func (f *Functions) signature(index uint32) Signature {
	if int(index) < len(f.Imported) {
		return f.Imported[index]
	}
	return f.Bodies[int(index)-len(f.Imported)].Signature
}

func (f *Functions) readTypes(m *Module) error {
	n, r := m.Vector(TypeSection)
	for range n {
		if r.Byte() != FuncType {
			r.Failf("unsupported type definition")
		}
		f.Types = append(f.Types, Signature{uint32(len(r.Sized())), uint32(len(r.Sized()))})
	}
	return r.Finish()
}

func (f *Functions) readTypeIndex(r *Reader) Signature {
	if index := r.U32(); index < uint32(len(f.Types)) {
		return f.Types[index]
	}
	r.Failf("a function has an unknown type")
	return Signature{}
}

func (f *Functions) readImports(m *Module) error {
	n, r := m.Vector(ImportSection)
	for range n {
		r.Sized()
		r.Sized()
		switch kind := r.Byte(); kind {
		case KindFunc:
			f.Imported = append(f.Imported, f.readTypeIndex(r))
		case KindGlobal:
			r.Bytes(2)
			f.ImportedGlobals++
		default:
			r.Failf("unsupported import of kind %d", kind)
		}
	}
	return r.Finish()
}

func (f *Functions) readBodies(m *Module) error {
	n, types := m.Vector(FunctionSection)
	bodies, r := m.Vector(CodeSection)
	if n != bodies {
		return errors.New("the function and code sections disagree")
	}
	f.Bodies = make([]Body, n)
	for i := range f.Bodies {
		f.Bodies[i].Signature = f.readTypeIndex(types)
		if err := f.Bodies[i].read(&Reader{Rest: r.Sized()}); err != nil {
			return err
		}
	}
	return errors.Join(types.Finish(), r.Finish())
}

func (b *Body) read(r *Reader) error {
	b.Locals, b.groups = b.Params, r.Count()
	mark := r.Rest
	for range b.groups {
		b.Locals += min(r.U32(), maxLocals)
		r.Byte()
		if b.Locals >= maxLocals {
			r.Failf("a function has too many locals")
		}
	}
	b.types, b.Code = r.Since(mark), r.Rest
	return r.Err
}

// Walk calls visit for each instruction. It refuses a local or label that does not exist.
func (b *Body) Walk(visit func(Instruction) error) error {
	r := Reader{Rest: b.Code}
	for labels := uint32(1); r.More(); {
		in, known := r.Instruction(), true
		if labels == 0 {
			r.Failf("a function goes on after its end")
		}
		switch in.Op {
		case Block, Loop, If:
			labels++
		case End:
			labels--
		case Br, BrIf, BrTable:
			known = in.Index < labels
		case LocalGet, LocalSet, LocalTee:
			known = in.Index < b.Locals
		}
		if r.Err != nil {
			break
		}
		if !known {
			return in.UnknownIndex()
		}
		if err := visit(in); err != nil {
			return err
		}
	}
	return r.Err
}

// AppendLocals appends the declaration of b's locals, and of so many more of type i32.
func (b *Body) AppendLocals(out []byte, more uint32) []byte {
	if more == 0 {
		return append(AppendU32(out, b.groups), b.types...)
	}
	return append(AppendU32(append(AppendU32(out, b.groups+1), b.types...), more), I32)
}
