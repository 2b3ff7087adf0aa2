package reshape

import (
	"math"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// wazero compiles a check, with a taken branch over its trap, before each load and
// store, unless it has checked the same value with an offset as great. So before
// the first access through a local we add a probe: a load at the
// greatest offset to come, whose result is dropped. wazero removes the load, keeps
// its check, and needs none for the rest. Constant addresses become offsets from
// one local that holds zero, and share a check too.
//
// A probe may reach past what the guest will really touch. To keep it from trapping,
// the memory gets a spare page at its end, which memory.size and memory.grow leave
// out. A stray access may now land there instead of trapping.

const (
	pageSize = 1 << 16
	maxPages = 1 << 16
)

// addSparePage returns the size in bytes that the memory had.
func addSparePage(m *bin.Module) (uint64, error) {
	n, r := m.Vector(bin.MemorySection)
	hasMaximum, pages := r.Byte(), r.U32()
	if n != 1 || hasMaximum > 1 || pages >= maxPages {
		r.Failf("unsupported memory")
	}
	section := bin.AppendU32([]byte{1, hasMaximum}, pages+1)
	if hasMaximum == 1 {
		section = bin.AppendU32(section, min(r.U32(), maxPages-1)+1)
	}
	m[bin.MemorySection] = section
	return uint64(pages) * pageSize, r.Finish()
}

// appendHideSparePage takes one from a count of pages, unless it is the -1 of a refusal.
func appendHideSparePage(b []byte, scratch uint32) []byte {
	const minusOne = 0x7f
	b = bin.AppendOp(bin.AppendOp(b, bin.LocalTee, scratch), bin.LocalGet, scratch)
	return append(b, byte(bin.I32Const), minusOne, byte(bin.I32Ne), byte(bin.I32Sub))
}

type local struct {
	assigned int    // the last step that set it
	reach    uint32 // the greatest end among later accesses
	isBase   bool   // an access goes through it
	probed   int    // the stretch of code in which its value was last probed
	named    int    // and last read or set
}

func (w *rewriter) zero() uint32 { return uint32(len(w.locals) - 1) }

// accessSizes gives the bytes that each load and store touches, from i32.load on.
var accessSizes = [...]uint64{4, 8, 4, 8, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4, 4, 8, 4, 8, 1, 2, 1, 2, 4}

// findAccesses marks the loads and stores whose address is a local or a constant.
func (w *rewriter) findAccesses() {
	var operands []int // the steps that made the topmost ones; what lies below is unknown
	for at := range w.steps {
		s := &w.steps[at]
		taken, left := w.functions.Effect(s.Instruction)
		first := len(operands) - taken
		switch {
		case s.Op == bin.LocalSet, s.Op == bin.LocalTee:
			w.locals[s.Index].assigned = at
		case s.Op >= bin.I32Load && s.Op <= bin.I64Store32 && first >= 0:
			w.markAccess(s, operands[first])
		}
		operands = operands[:max(first, 0)]
		for range left {
			operands = append(operands, at)
		}
	}
}

func (w *rewriter) markAccess(s *step, addressAt int) {
	address := &w.steps[addressAt]
	end := uint64(s.Index) + accessSizes[s.Op-bin.I32Load]
	switch address.Op {
	case bin.LocalGet, bin.LocalTee:
		if w.locals[address.Index].assigned <= addressAt && end <= math.MaxUint32 {
			s.change, s.base, s.end = access, address.Index, uint32(end)
			w.locals[s.base].isBase = true
		}
	case bin.I32Const:
		if end += uint64(address.Index); end <= w.initialSize {
			address.change = zeroed
			s.change, s.base, s.end = access, w.zero(), uint32(end)
			s.Index += address.Index
		}
	}
}

// placeProbes gives a probe to each access that is the first through its local in a
// straight stretch of code, and that a later one reaches past.
//
// Where paths meet, wazero knows a local for its old value only the first time that it
// is read, and so forgets that it was checked. Writing that value back pins it.
func (w *rewriter) placeProbes() {
	for i := len(w.steps) - 1; i >= 0; i-- {
		s := &w.steps[i]
		if s.change != access {
			continue
		}
		l := &w.locals[s.base]
		if l.reach > s.end {
			s.probe = l.reach
		}
		if s.end <= pageSize || s.base == w.zero() { // so no probe passes the spare page
			l.reach = max(l.reach, s.end)
		}
	}
	stretch := 1
	for i := range w.steps {
		switch s := &w.steps[i]; {
		case s.change == access:
			if w.locals[s.base].probed == stretch {
				s.probe = 0
			}
			w.locals[s.base].probed = stretch
		case s.change == zeroed:
			w.pin(s, w.zero(), stretch)
		case s.Op == bin.LocalGet && w.locals[s.Index].isBase:
			w.pin(s, s.Index, stretch)
		case s.Op == bin.LocalSet, s.Op == bin.LocalTee:
			w.locals[s.Index].probed, w.locals[s.Index].named = 0, stretch
		case s.Op == bin.Loop, s.Op == bin.Else, s.Op == bin.End:
			stretch++
		}
	}
}

func (w *rewriter) pin(s *step, index uint32, stretch int) {
	if l := &w.locals[index]; l.named != stretch {
		s.change, s.Index, l.named = pinned, index, stretch
	}
}

func appendAccess(b []byte, s *step) []byte {
	const byteAligned = 0
	if s.probe != 0 {
		b = bin.AppendOp(b, bin.LocalGet, s.base)
		b = bin.AppendOp(bin.AppendOp(b, bin.I32Load8U, byteAligned, s.probe-1), bin.Drop)
	}
	return bin.AppendOp(b, s.Op, byteAligned, s.Index)
}
