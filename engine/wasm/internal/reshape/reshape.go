// Package reshape rewrites a module into forms that wazero compiles better: it
// shares bounds checks (bounds.go) and joins comparisons to their branches (branches.go).
//
// A run that did not trap does just what it did. Confinement still rests on wazero's
// own checks alone.
package reshape

import (
	"fmt"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// Version changes whenever Rewrite's output does, so that caches notice.
const Version = 1

// Rewrite reshapes m, which must define one memory, in place.
func Rewrite(m *bin.Module) error {
	if err := rewrite(m); err != nil {
		return fmt.Errorf("reshaping: %w", err)
	}
	return nil
}

func rewrite(m *bin.Module) error {
	functions, err := m.Functions()
	if err != nil {
		return err
	}
	initialSize, err := addSparePage(m)
	if err != nil {
		return err
	}
	bodies := make([][]byte, len(functions.Bodies))
	err = bin.EachBody(len(bodies), func() func(int) error {
		w := &rewriter{functions: functions, initialSize: initialSize}
		return func(i int) error {
			f := &functions.Bodies[i]
			if err := w.decode(f); err != nil {
				return err
			}
			w.findAccesses()
			w.placeProbes()
			w.findBranches(f)
			bodies[i] = w.appendBody(make([]byte, 0, len(f.Code)*5/4+32), f)
			return nil
		}
	})
	if err == nil {
		m.SetCode(bodies)
	}
	return err
}

// rewriter holds what is known of the function that is being rewritten.
type rewriter struct {
	functions   *bin.Functions
	initialSize uint64

	steps  []step
	locals []local // the function's, then the one that holds zero
}

// step is an instruction, and what is to be done about it.
type step struct {
	bin.Instruction
	change change

	// Of an access through a local, whose offset is in Index:
	base  uint32 // the local
	end   uint32 // the offset just past the access
	probe uint32 // the end of the probe that goes before it; 0 for none
}

type change uint8

const (
	unchanged change = iota
	access           // a load or store through a local
	zeroed           // a constant address, which has moved into the offset of its access
	pinned           // a local.get whose value is written back
	inverted         // a comparison
	ifTrue           // a br_if that becomes a br inside an if
	ifFalse          // the same in the else, after an inverted comparison
)

// decode fills w.steps. It refuses locals and labels that the function does not have.
func (w *rewriter) decode(f *bin.Body) error {
	w.steps = w.steps[:0]
	w.locals = append(w.locals[:0], make([]local, f.Locals+1)...)
	return f.Walk(func(in bin.Instruction) error {
		w.steps = append(w.steps, step{Instruction: in})
		return nil
	})
}

func (w *rewriter) appendBody(b []byte, f *bin.Body) []byte {
	b = f.AppendLocals(b, 2)
	for i := range w.steps {
		switch s := &w.steps[i]; s.change {
		case access:
			b = appendAccess(b, s)
		case zeroed:
			b = bin.AppendOp(b, bin.LocalGet, w.zero())
		case pinned:
			b = bin.AppendOp(bin.AppendOp(b, bin.LocalGet, s.Index), bin.LocalTee, s.Index)
		case inverted:
			b = appendInverse(b, s.Op)
		case ifTrue, ifFalse:
			b = appendBranch(b, s)
		default:
			b = append(b, s.Raw...)
			if s.Op == bin.MemorySize || s.Op == bin.MemoryGrow {
				b = appendHideSparePage(b, w.zero()+1)
			}
		}
	}
	return b
}
