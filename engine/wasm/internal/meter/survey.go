package meter

import (
	"errors"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// maxFreeWork bounds the instructions that a function without an entry check
// may execute outside its loops, those of its unchecked callees included.
const maxFreeWork = 400

// maxLocals is more than any engine accepts; it keeps sums from overflowing.
const maxLocals = 1 << 20

// function is a function that the module defines.
type function struct {
	localGroups uint32
	localTypes  []byte
	locals      uint32 // parameters included
	code        []byte

	size     int // in instructions
	callees  []uint32
	indirect bool // it calls through a table
	bulk     bool // it has memory.copy or memory.fill
	metered  bool // it pays on entry
}

func (w *rewriter) readTypes() error {
	n, r := w.module.Vector(bin.TypeSection)
	for range n {
		if r.Byte() != bin.FuncType {
			r.Failf("unsupported type definition")
		}
		w.params = append(w.params, uint32(len(r.Sized())))
		r.Sized()
	}
	return finished(r)
}

func (w *rewriter) readImports() error {
	n, r := w.module.Vector(bin.ImportSection)
	for range n {
		r.Sized()
		r.Sized()
		switch kind := r.Byte(); kind {
		case bin.KindFunc:
			r.U32()
			w.importedFuncs++
		case bin.KindGlobal:
			r.Bytes(2)
			w.importedVars++
		default:
			r.Failf("unsupported import of kind %d", kind)
		}
	}
	return finished(r)
}

func (w *rewriter) readFunctions() error {
	n, signatures := w.module.Vector(bin.FunctionSection)
	bodies, r := w.module.Vector(bin.CodeSection)
	if n != bodies {
		return errors.New("the function and code sections disagree")
	}
	globals, _ := w.module.Vector(bin.GlobalSection)
	w.functions = make([]function, n)
	for i := range w.functions {
		signature := signatures.U32()
		if signature >= uint32(len(w.params)) {
			return errors.New("a function has an unknown type")
		}
		f := &w.functions[i]
		f.locals = w.params[signature]
		if err := f.read(&bin.Reader{Rest: r.Sized()}, w.importedFuncs+n, w.importedVars+globals); err != nil {
			return err
		}
	}
	return errors.Join(finished(signatures), finished(r))
}

// read surveys a body. It refuses an index beyond the module's own, which would
// come to name something that the rewrite adds, such as the fuel.
func (f *function) read(r *bin.Reader, funcs, globals uint32) error {
	f.localGroups = r.Count()
	mark := r.Rest
	for range f.localGroups {
		f.locals += min(r.U32(), maxLocals)
		r.Byte()
		if f.locals >= maxLocals {
			r.Failf("a function has too many locals")
		}
	}
	f.localTypes, f.code = r.Since(mark), r.Rest

	for ; r.More(); f.size++ {
		in, known := r.Instruction(), true
		switch in.Op {
		case bin.Call, bin.RefFunc:
			known = in.Index < funcs
			f.callees = append(f.callees, in.Index)
		case bin.GlobalGet, bin.GlobalSet:
			known = in.Index < globals
		case bin.LocalGet, bin.LocalSet, bin.LocalTee:
			known = in.Index < f.locals
		case bin.TableSet:
			r.Failf("unsupported change to a table")
		case bin.CallIndirect:
			f.indirect = true
		case bin.MemoryCopy, bin.MemoryFill:
			f.bulk = true
		default:
			if in.Op>>8 == 0xfc && in.Op >= bin.MemoryInit {
				r.Failf("unsupported bulk instruction %#x", in.Op)
			}
		}
		if !known {
			r.Failf("instruction %#x names unknown index %d", in.Op, in.Index)
		}
	}
	return r.Err
}

// chooseMetered marks the functions that pay on entry: one in every cycle of
// calls, those that call through a table, and those beyond maxFreeWork. The
// many small helpers that remain cost nothing.
func chooseMetered(functions []function, imported uint32) {
	const unseen, open = 0, -1
	work := make([]int, len(functions))
	var visit func(i uint32) int
	visit = func(i uint32) int {
		f := &functions[i]
		switch work[i] {
		case open:
			f.metered = true
			return 1
		case unseen:
			work[i] = open
			total := 1 + f.size
			for _, callee := range f.callees {
				if callee >= imported {
					total += visit(callee - imported)
				}
			}
			if f.metered = f.metered || f.indirect || total > maxFreeWork; f.metered {
				total = 1
			}
			work[i] = total
		}
		return work[i]
	}
	for i := range functions {
		visit(uint32(i))
	}
}

// finished returns r's fault, or an error if it has bytes left.
func finished(r *bin.Reader) error {
	if r.More() {
		r.Failf("a section has trailing bytes")
	}
	return r.Err
}
