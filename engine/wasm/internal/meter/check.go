package meter

import bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"

// wazero lays out blocks in the order of the source, and where two paths meet
// it keeps the registers of the first. An `if` around the call for fuel would so
// cost a taken branch and a reload of most registers, call or no call. Instead a
// check branches out to code at the end, which gets fuel and starts again:
//
//	block $done                         block $empty
//	  loop $again                         check
//	    block $empty                      the function's code
//	      loop                            return
//	        check                       end
//	        the loop's code             call $refuel
//	      end                           call the function with its own arguments
//	      br $done
//	    end
//	    call $refuel
//	    br $again
//	  end
//	end

// declareRefuel adds the function $refuel and returns its body. The host sees the
// unit as spent; it is put back because the check will be made again.
func (w *rewriter) declareRefuel(nullary uint32) []byte {
	w.refuel = w.importedFuncs + addedImports + w.module.Append(bin.FunctionSection, bin.AppendU32(nil, nullary))
	const noLocals = 0
	b := w.appendCount([]byte{noLocals}, bin.I64Sub)
	b = bin.AppendOp(b, bin.Call, w.importedFuncs+refillImport)
	return bin.AppendOp(w.appendCount(b, bin.I64Add), bin.End)
}

// appendCount appends code that adds or subtracts one unit.
func (w *rewriter) appendCount(b []byte, op bin.Op) []byte {
	b = bin.AppendOp(b, bin.GlobalGet, w.fuel)
	b = bin.AppendOp(b, bin.I64Const, 1)
	return bin.AppendOp(bin.AppendOp(b, op), bin.GlobalSet, w.fuel)
}

// appendCheck appends code that pays one unit, or else branches to the label empty.
func (w *rewriter) appendCheck(b []byte, empty uint32) []byte {
	b = bin.AppendOp(b, bin.GlobalGet, w.fuel)
	b = bin.AppendOp(b, bin.I64Const, 0)
	b = bin.AppendOp(b, bin.I64LeS)
	return w.appendCount(bin.AppendOp(b, bin.BrIf, empty), bin.I64Sub)
}

func (w *rewriter) openEntryCheck(b []byte, open *labels) []byte {
	(*open)[0].inner++
	return w.appendCheck(bin.AppendOp(b, bin.Block, bin.EmptyType), 0)
}

func (w *rewriter) closeEntryCheck(b []byte, i uint32) []byte {
	b = append(b, byte(bin.Return), byte(bin.End))
	b = bin.AppendOp(b, bin.Call, w.refuel)
	for param := range w.functions[i].Params {
		b = bin.AppendOp(b, bin.LocalGet, param)
	}
	b = bin.AppendOp(b, bin.Call, w.importedFuncs+addedImports+i)
	return bin.AppendOp(b, bin.End)
}

func (w *rewriter) openLoop(b []byte, loop bin.Instruction, open *labels) []byte {
	blockType := loop.Raw[1:]
	b = append(bin.AppendOp(b, bin.Block), blockType...)
	b = append(b, loop.Raw...)
	b = bin.AppendOp(b, bin.Block, bin.EmptyType)
	open.push(3)
	return w.appendCheck(append(b, loop.Raw...), 1)
}

func (w *rewriter) closeLoop(b []byte) []byte {
	const again, done = 0, 2
	b = bin.AppendOp(bin.AppendOp(b, bin.End), bin.Br, done)
	b = bin.AppendOp(bin.AppendOp(b, bin.End), bin.Call, w.refuel)
	return append(bin.AppendOp(b, bin.Br, again), byte(bin.End), byte(bin.End))
}

// label is an open block of the original code.
type label struct {
	depth        uint32 // how many blocks enclose it in the rewritten code
	outer, inner uint32 // how many were added just outside and just inside it
}

func (l label) checked() bool { return l.outer+l.inner > 0 }

// labels lists the open blocks, from the function's own inwards.
type labels []label

func (s labels) innermost() uint32 { return s[len(s)-1].depth + s[len(s)-1].inner }

func (s *labels) push(outer uint32) {
	*s = append(*s, label{s.innermost() + outer + 1, outer, 0})
}

func (s *labels) pop() label {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

// appendBranch appends a branch, with its labels counted past the added blocks.
func (s labels) appendBranch(b []byte, in bin.Instruction) []byte {
	b = bin.AppendOp(b, in.Op)
	r := bin.Reader{Rest: in.Raw[1:]}
	if in.Op == bin.BrTable {
		b = bin.AppendU32(b, r.U32())
	}
	for r.More() {
		b = bin.AppendU32(b, s.innermost()-s[len(s)-1-int(r.U32())].depth)
	}
	return b
}
