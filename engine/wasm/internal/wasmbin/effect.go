package wasmbin

import "math"

// Effect returns how many operands an instruction takes and leaves. One that branches,
// or is rare, is said to take them all.
func (f *Functions) Effect(in Instruction) (taken, left int) {
	switch op := in.Op; {
	case op == Call && in.Index < f.Count():
		t := f.signature(in.Index)
		return int(t.Params), int(t.Results)
	case op == CallIndirect && in.Index < uint32(len(f.Types)):
		t := f.Types[in.Index]
		return int(t.Params) + 1, int(t.Results)
	case op == LocalGet, op == GlobalGet, op >= I32Const && op <= 0x44: // and the other constants
		return 0, 1
	case op == LocalSet, op == GlobalSet, op == Drop:
		return 1, 0
	case op == Select:
		return 3, 1
	case op >= I32Store && op <= I64Store32:
		return 2, 0
	case op == LocalTee, op >= I32Load && op < I32Store, isUnary(op):
		return 1, 1
	case op >= I32Eqz && op <= 0xc4: // the numeric instructions that are left
		return 2, 1
	}
	return math.MaxInt32, 0
}

func isUnary(op Op) bool {
	return op == I32Eqz || op == I64Eqz ||
		op >= 0x67 && op <= 0x69 || op >= 0x79 && op <= 0x7b || // clz, ctz, popcnt
		op >= 0x8b && op <= 0x91 || op >= 0x99 && op <= 0x9f || // abs to sqrt
		op >= 0xa7 && op <= 0xc4 || op >= 0xfc00 && op < MemoryInit // conversions
}
