// Package meter rewrites a module so that it pays for its work in fuel.
//
// The rewritten module counts a global down by one at each loop head and on
// entry to each function that could run for long without reaching another such
// point. When the global would fall below zero it calls the host, which may refill
// it, or stop the run by panicking. That one call gives budgets, deadlines and
// a point at which Go's scheduler and collector can take the thread.
package meter

import (
	"fmt"
	"strconv"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// Version changes whenever Rewrite's output does, so that caches notice.
const Version = 4

// What a rewritten module imports and exports.
const (
	ImportModule = "ijfw"
	RefillImport = "refill"    // ()
	CopyImport   = "copy"      // (dest, src, size i32): see Copy
	FillImport   = "fill"      // (dest, value, size i32): see Fill
	FuelExport   = "ijfw_fuel" // a mutable i64 that starts at zero
)

// GlobalExport returns the name under which a rewritten module exports the i-th
// global that it defines, its fuel included. No instruction that changes a table
// is accepted, so those globals and the memory are the whole of its state.
func GlobalExport(i int) string { return "ijfw_global_" + strconv.Itoa(i) }

// The added imports, in order, after the module's own.
const (
	refillImport = iota
	copyImport
	fillImport
	addedImports
)

// Options adapts the rewrite to the host. None changes a fuel count.
type Options struct {
	// IsolateRem moves each integer remainder into a function of its own.
	// wazero 1.12.0 miscompiles it on arm64 when registers are scarce.
	IsolateRem bool
}

// rewriter holds what is known of the module that is being rewritten.
type rewriter struct {
	module        *bin.Module
	importedFuncs uint32
	importedVars  uint32
	functions     []function

	fuel     uint32            // the global
	refuel   uint32            // the function that a check calls when there is no fuel
	pairType uint32            // (i32, i32) -> ()
	rem      map[bin.Op]uint32 // the function that stands in for each opcode
}

// Rewrite meters m in place. It refuses what it cannot meter.
func Rewrite(m *bin.Module, opts Options) error {
	w := &rewriter{module: m}
	for _, step := range []func() error{w.readFunctions, w.renumberSections, w.renumberNames} {
		if err := step(); err != nil {
			return fmt.Errorf("metering: %w", err)
		}
	}
	helpers := [][]byte{w.declareRefuel(w.declare())}
	if opts.IsolateRem {
		helpers = append(helpers, w.declareRem()...)
	}
	chooseMetered(w.functions, w.importedFuncs)

	bodies := make([][]byte, len(w.functions))
	err := bin.EachBody(len(bodies), func() func(int) error {
		return func(i int) error {
			bodies[i] = w.appendBody(make([]byte, 0, len(w.functions[i].Code)*5/4+64), uint32(i))
			return nil
		}
	})
	m.SetCode(append(bodies, helpers...))
	return err
}

// declare adds the imports, the fuel, and the exports of the globals.
// It returns the type of a function that takes and returns nothing.
func (w *rewriter) declare() (nullary uint32) {
	m := w.module
	nullary = m.Append(bin.TypeSection, []byte{bin.FuncType, 0, 0})
	ternary := m.Append(bin.TypeSection, []byte{bin.FuncType, 3, bin.I32, bin.I32, bin.I32, 0})
	w.pairType = m.Append(bin.TypeSection, []byte{bin.FuncType, 2, bin.I32, bin.I32, 0})
	addImport := func(name string, signature uint32) {
		entry := bin.AppendSized(bin.AppendSized(nil, ImportModule), name)
		m.Append(bin.ImportSection, bin.AppendU32(append(entry, bin.KindFunc), signature))
	}
	addImport(RefillImport, nullary)
	addImport(CopyImport, ternary)
	addImport(FillImport, ternary)

	const mutable = 1
	w.fuel = w.importedVars + m.Append(bin.GlobalSection, []byte{bin.I64, mutable, byte(bin.I64Const), 0, byte(bin.End)})
	export := func(name string, global uint32) {
		m.Append(bin.ExportSection, bin.AppendU32(append(bin.AppendSized(nil, name), bin.KindGlobal), global))
	}
	export(FuelExport, w.fuel)
	for global := w.importedVars; global <= w.fuel; global++ {
		export(GlobalExport(int(global-w.importedVars)), global)
	}
	return nullary
}

// declareRem adds a function for each remainder opcode and returns their bodies.
func (w *rewriter) declareRem() (bodies [][]byte) {
	w.rem = map[bin.Op]uint32{}
	for _, op := range []bin.Op{bin.I32RemS, bin.I32RemU, bin.I64RemS, bin.I64RemU} {
		t := byte(bin.I32)
		if op >= bin.I64RemS {
			t = bin.I64
		}
		signature := w.module.Append(bin.TypeSection, []byte{bin.FuncType, 2, t, t, 1, t})
		w.rem[op] = w.importedFuncs + addedImports + w.module.Append(bin.FunctionSection, bin.AppendU32(nil, signature))
		const noLocals = 0
		bodies = append(bodies, []byte{noLocals, byte(bin.LocalGet), 0, byte(bin.LocalGet), 1, byte(op), byte(bin.End)})
	}
	return bodies
}

// appendBody appends the locals and the metered code of the i-th function that the module defines.
func (w *rewriter) appendBody(b []byte, i uint32) []byte {
	f := &w.functions[i]
	if f.bulk { // one more local, for the size
		b = f.AppendLocals(b, 1)
	} else {
		b = f.AppendLocals(b, 0)
	}
	open := labels{{}}
	if f.metered {
		b = w.openEntryCheck(b, &open)
	}
	for r := (bin.Reader{Rest: f.Code}); r.More(); {
		switch in := r.Instruction(); in.Op {
		case bin.Block, bin.If:
			b = append(b, in.Raw...)
			open.push(0)
		case bin.Loop:
			b = w.openLoop(b, in, &open)
		case bin.End:
			switch closed := open.pop(); {
			case !closed.checked():
				b = append(b, in.Raw...)
			case len(open) > 0:
				b = w.closeLoop(b)
			default:
				b = w.closeEntryCheck(b, i)
			}
		case bin.Br, bin.BrIf, bin.BrTable:
			b = open.appendBranch(b, in)
		case bin.MemoryCopy:
			b = w.appendBulk(b, in, f.Locals, copyImport)
		case bin.MemoryFill:
			b = w.appendBulk(b, in, f.Locals, fillImport)
		case bin.I32RemS, bin.I32RemU, bin.I64RemS, bin.I64RemU:
			if helper, ok := w.rem[in.Op]; ok {
				b = bin.AppendOp(b, bin.Call, helper)
			} else {
				b = append(b, in.Raw...)
			}
		default:
			b = w.appendRenumbered(b, in)
		}
	}
	return b
}

// appendBulk appends code that does a small copy or fill in place, and hands a
// large one to the host.
func (w *rewriter) appendBulk(b []byte, in bin.Instruction, size, hostFunc uint32) []byte {
	b = bin.AppendOp(b, bin.LocalTee, size)
	b = appendNonNegative(bin.AppendOp(b, bin.I32Const), bulkThreshold)
	b = bin.AppendOp(b, bin.I32GeU)
	b = appendNonNegative(bin.AppendOp(b, bin.If), w.pairType)
	b = bin.AppendOp(b, bin.LocalGet, size)
	b = bin.AppendOp(b, bin.Call, w.importedFuncs+hostFunc)
	b = bin.AppendOp(b, bin.Else)
	b = bin.AppendOp(b, bin.LocalGet, size)
	return bin.AppendOp(append(b, in.Raw...), bin.End)
}

// appendNonNegative appends v as a signed LEB128 number.
func appendNonNegative(b []byte, v uint32) []byte {
	for ; v >= 0x40; v >>= 7 {
		b = append(b, byte(v)|0x80)
	}
	return append(b, byte(v))
}
