package meter

import (
	"errors"
	"fmt"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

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
	return bin.EachBody(len(all.Bodies), func() func(int) error {
		return func(i int) error {
			w.functions[i].Body = all.Bodies[i]
			return w.functions[i].survey(all.Count(), w.importedVars+globals)
		}
	})
}

// survey reads the code. It refuses an index beyond the module's own, which would
// come to name something that the rewrite adds, such as the fuel.
func (f *function) survey(funcs, globals uint32) error {
	return f.Walk(func(in bin.Instruction) error {
		f.size++
		switch in.Op {
		case bin.Loop:
			if len(in.Raw) != 2 || in.Raw[1] < bin.EmptyType { // it may take operands
				return errors.New("unsupported type of loop")
			}
		case bin.Call, bin.RefFunc:
			if in.Index >= funcs {
				return in.UnknownIndex()
			}
			f.callees = append(f.callees, in.Index)
		case bin.GlobalGet, bin.GlobalSet:
			if in.Index >= globals {
				return in.UnknownIndex()
			}
		case bin.TableSet:
			return errors.New("unsupported change to a table")
		case bin.CallIndirect:
			f.indirect = true
		case bin.MemoryCopy, bin.MemoryFill:
			f.bulk = true
		default:
			if in.Op>>8 == 0xfc && in.Op >= bin.MemoryInit {
				return fmt.Errorf("unsupported bulk instruction %#x", in.Op)
			}
		}
		return nil
	})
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
