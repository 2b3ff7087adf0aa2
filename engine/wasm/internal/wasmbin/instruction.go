package wasmbin

import "fmt"

// Op is an opcode. One with a prefix has the prefix in its high byte.
type Op uint16

// The opcodes that rewriting looks for or emits.
const (
	Unreachable  Op = 0x00
	Block        Op = 0x02
	Loop         Op = 0x03
	If           Op = 0x04
	Else         Op = 0x05
	End          Op = 0x0b
	Br           Op = 0x0c
	BrIf         Op = 0x0d
	BrTable      Op = 0x0e
	Return       Op = 0x0f
	Call         Op = 0x10
	CallIndirect Op = 0x11
	Drop         Op = 0x1a
	Select       Op = 0x1b
	LocalGet     Op = 0x20
	LocalSet     Op = 0x21
	LocalTee     Op = 0x22
	GlobalGet    Op = 0x23
	GlobalSet    Op = 0x24
	TableSet     Op = 0x26
	I32Load      Op = 0x28
	I32Load8U    Op = 0x2d
	I32Store     Op = 0x36
	I64Store32   Op = 0x3e
	MemorySize   Op = 0x3f
	MemoryGrow   Op = 0x40
	I32Const     Op = 0x41
	I64Const     Op = 0x42
	I32Eqz       Op = 0x45
	I32Eq        Op = 0x46
	I32Ne        Op = 0x47
	I32GeU       Op = 0x4f
	I64Eqz       Op = 0x50
	I64Eq        Op = 0x51
	I64Ne        Op = 0x52
	I64LeS       Op = 0x57
	I64GeU       Op = 0x5a
	I32Sub       Op = 0x6b
	I32RemS      Op = 0x6f
	I32RemU      Op = 0x70
	I64Add       Op = 0x7c
	I64Sub       Op = 0x7d
	I64RemS      Op = 0x81
	I64RemU      Op = 0x82
	RefFunc      Op = 0xd2
	MemoryInit   Op = 0xfc08
	DataDrop     Op = 0xfc09
	MemoryCopy   Op = 0xfc0a
	MemoryFill   Op = 0xfc0b
)

// Instruction is one decoded instruction.
type Instruction struct {
	Op    Op
	Index uint32 // the function, type, local, global or outermost label that it names, its offset, or its i32
	Raw   []byte
}

// UnknownIndex returns the error for an instruction that names what does not exist.
func (in Instruction) UnknownIndex() error {
	return fmt.Errorf("instruction %#x names unknown index %d", in.Op, in.Index)
}

// Instruction decodes the next instruction. Any beyond WebAssembly 2.0 is a fault.
func (r *Reader) Instruction() Instruction {
	mark := r.Rest
	in := Instruction{Op: Op(r.Byte())}
	switch op := in.Op; {
	case op == Call, op == RefFunc, op == Br, op == BrIf, op >= LocalGet && op <= TableSet:
		in.Index = r.U32()
	case op == I32Const:
		in.Index = uint32(r.Signed())
	case op == Block, op == Loop, op == If, op == I64Const:
		r.Signed()
	case op == BrTable:
		for range r.Count() + 1 {
			in.Index = max(in.Index, r.U32())
		}
	case op == CallIndirect:
		in.Index = r.U32()
		r.U32()
	case op >= I32Load && op <= I64Store32:
		r.U32()
		in.Index = r.U32()
	case op == 0x1c: // select with types
		r.Sized()
	case op == MemorySize, op == MemoryGrow, op == 0xd0: // and ref.null
		r.Byte()
	case op == 0x43: // f32.const
		r.Bytes(4)
	case op == 0x44: // f64.const
		r.Bytes(8)
	case op == 0xfc:
		in.Op = op<<8 | r.miscImmediates()
	case op == 0xfd:
		in.Op = op<<8 | r.vectorImmediates()
	case op <= 0x01, op == Else, op == End, op == Return, op == Drop, op == Select, op >= 0x45 && op <= 0xc4, op == 0xd1:
	default:
		r.Failf("unsupported opcode %#x", op)
	}
	in.Raw = r.Since(mark)
	return in
}

func (r *Reader) miscImmediates() Op {
	op := r.U32()
	switch {
	case op <= 7: // saturating conversions
	case op == 8, op == 10, op == 12, op == 14:
		r.U32()
		r.U32()
	case op <= 17:
		r.U32()
	default:
		r.Failf("unsupported opcode 0xfc %d", op)
	}
	return Op(op)
}

func (r *Reader) vectorImmediates() Op {
	op := r.U32()
	switch {
	case op <= 11, op == 92, op == 93: // loads and stores
		r.U32()
		r.U32()
	case op == 12, op == 13: // v128.const, i8x16.shuffle
		r.Bytes(16)
	case op >= 21 && op <= 34: // lanes
		r.Byte()
	case op >= 84 && op <= 91: // loads and stores of a lane
		r.U32()
		r.U32()
		r.Byte()
	case op > 0xff:
		r.Failf("unsupported opcode 0xfd %d", op)
	}
	return Op(op)
}

// AppendOp appends a one-byte opcode and its unsigned immediates.
func AppendOp(b []byte, op Op, immediates ...uint32) []byte {
	b = append(b, byte(op))
	for _, v := range immediates {
		b = AppendU32(b, v)
	}
	return b
}
