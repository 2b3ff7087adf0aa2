package image

import (
	"fmt"

	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// TakeData removes a module's data segments and returns the memory that they
// would have made. Instantiating the module then writes nothing, so that the
// same compiled code serves the boot and every run on an image.
func TakeData(m *bin.Module) (*Snapshot, error) {
	type segment struct {
		offset int
		data   []byte
	}
	n, r := m.Vector(bin.DataSection)
	segments := make([]segment, 0, n)
	start, end := 0, 0
	for i := range n {
		if r.U32() != 0 || bin.Op(r.Byte()) != bin.I32Const {
			r.Failf("segment %d has no constant address", i)
		}
		offset := r.Signed()
		if offset < 0 || offset > maxDataAddress || bin.Op(r.Byte()) != bin.End {
			r.Failf("segment %d has an unusable address", i)
		}
		s := segment{int(offset), r.Sized()}
		if i == 0 || s.offset < start {
			start = s.offset
		}
		end = max(end, s.offset+len(s.data))
		segments = append(segments, s)
	}
	if r.Err != nil {
		return nil, fmt.Errorf("reading the data section: %w", r.Err)
	}
	m[bin.DataSection], m[bin.DataCountSection] = nil, nil

	start -= start % PageSize
	end += -end & (PageSize - 1)
	s := &Snapshot{Start: start, Data: make([]byte, end-start)}
	for _, seg := range segments {
		copy(s.Data[seg.offset-start:], seg.data)
	}
	return s, nil
}

// maxDataAddress is far beyond the static data of any interpreter.
const maxDataAddress = 1 << 28
