package meter

import bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"

// maxFreeWork bounds the instructions that a function without an entry check
// may execute outside its loops, those of its unchecked callees included.
const maxFreeWork = 400

// function is a function that the module defines.
type function struct {
	bin.Body

	size     int // in instructions
	callees  []uint32
	indirect bool // it calls through a table
	bulk     bool // it has memory.copy or memory.fill
	metered  bool // it pays on entry
}

func (w *rewriter) readFunctions() error {
	all, err := w.module.Functions()
	if err != nil {
		return err
	}
	w.importedFuncs, w.importedVars = uint32(len(all.Imported)), all.ImportedGlobals
	globals, _ := w.module.Vector(bin.GlobalSection)
	w.functions = make([]function, len(all.Bodies))
	for i, body := range all.Bodies {
		w.functions[i].Body = body
		if err := w.functions[i].survey(all.Count(), w.importedVars+globals); err != nil {
			return err
		}
	}
	return nil
}

// survey reads the code. It refuses an index beyond the module's own, which would
// come to name something that the rewrite adds, such as the fuel.
func (f *function) survey(funcs, globals uint32) error {
	r := &bin.Reader{Rest: f.Code}
	labels := uint32(1)
	for ; r.More(); f.size++ {
		in, known := r.Instruction(), true
		if labels == 0 {
			r.Failf("a function goes on after its end")
		}
		switch in.Op {
		case bin.Block, bin.If:
			labels++
		case bin.Loop:
			labels++
			if len(in.Raw) != 2 || in.Raw[1] < bin.EmptyType { // it may take operands
				r.Failf("unsupported type of loop")
			}
		case bin.End:
			labels--
		case bin.Br, bin.BrIf, bin.BrTable:
			known = in.Index < labels
		case bin.Call, bin.RefFunc:
			known = in.Index < funcs
			f.callees = append(f.callees, in.Index)
		case bin.GlobalGet, bin.GlobalSet:
			known = in.Index < globals
		case bin.LocalGet, bin.LocalSet, bin.LocalTee:
			known = in.Index < f.Locals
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
