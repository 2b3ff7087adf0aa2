package meter

import (
	"bytes"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// renumbered returns the index that a function has once the imports are added.
func (w *rewriter) renumbered(index uint32) uint32 {
	if index < w.importedFuncs {
		return index
	}
	return index + addedImports
}

func (w *rewriter) appendRenumbered(b []byte, in bin.Instruction) []byte {
	if in.Op == bin.Call || in.Op == bin.RefFunc {
		return bin.AppendOp(b, in.Op, w.renumbered(in.Index))
	}
	return append(b, in.Raw...)
}

// renumberSections updates the function indices outside the code section.
func (w *rewriter) renumberSections() error {
	m := w.module
	if m[bin.StartSection] != nil {
		r := &bin.Reader{Rest: m[bin.StartSection]}
		m[bin.StartSection] = bin.AppendU32(nil, w.renumbered(r.U32()))
		if err := r.Finish(); err != nil {
			return err
		}
	}
	for id, appendEntry := range map[int]func([]byte, *bin.Reader) []byte{
		bin.GlobalSection:  w.appendGlobal,
		bin.ExportSection:  w.appendExport,
		bin.ElementSection: w.appendElement,
	} {
		n, r := m.Vector(id)
		b := bin.AppendU32(nil, n)
		for range n {
			b = appendEntry(b, r)
		}
		if err := r.Finish(); err != nil {
			return err
		}
		m[id] = b
	}
	return nil
}

// renumberNames keeps the names of functions, if there are any, and drops all others.
func (w *rewriter) renumberNames() error {
	const functionNames = 1
	r := &bin.Reader{Rest: bytes.TrimPrefix(w.module[bin.CustomSection], []byte(bin.NamesHeader))}
	w.module[bin.CustomSection] = nil
	for r.More() {
		kind, names := r.Byte(), &bin.Reader{Rest: r.Sized()}
		if kind != functionNames {
			continue
		}
		n := names.Count()
		b := bin.AppendU32(nil, n)
		for range n {
			b = bin.AppendSized(bin.AppendU32(b, w.renumbered(names.U32())), names.Sized())
		}
		if err := names.Finish(); err != nil {
			return err
		}
		w.module[bin.CustomSection] = bin.AppendSized(append([]byte(bin.NamesHeader), functionNames), b)
	}
	return r.Err
}

func (w *rewriter) appendGlobal(b []byte, r *bin.Reader) []byte {
	return w.appendExpression(append(b, r.Bytes(2)...), r)
}

func (w *rewriter) appendExport(b []byte, r *bin.Reader) []byte {
	name, kind, index := r.Sized(), r.Byte(), r.U32()
	if kind == bin.KindFunc {
		index = w.renumbered(index)
	}
	return bin.AppendU32(append(bin.AppendSized(b, name), kind), index)
}

func (w *rewriter) appendElement(b []byte, r *bin.Reader) []byte {
	const passive, explicit, expressions = 1, 2, 4
	flags := r.U32()
	b = bin.AppendU32(b, flags)
	if flags&passive == 0 {
		if flags&explicit != 0 {
			b = bin.AppendU32(b, r.U32()) // the table
		}
		b = w.appendExpression(b, r) // the offset
	}
	if flags&(passive|explicit) != 0 {
		b = append(b, r.Byte()) // the element type
	}
	n := r.Count()
	b = bin.AppendU32(b, n)
	for range n {
		if flags&expressions != 0 {
			b = w.appendExpression(b, r)
		} else {
			b = bin.AppendU32(b, w.renumbered(r.U32()))
		}
	}
	return b
}

func (w *rewriter) appendExpression(b []byte, r *bin.Reader) []byte {
	for {
		in := r.Instruction()
		b = w.appendRenumbered(b, in)
		if in.Op == bin.End || r.Err != nil {
			return b
		}
	}
}
