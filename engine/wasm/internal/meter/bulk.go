package meter

import "errors"

// BytesPerUnit is how many bytes of copying one unit of fuel buys.
const BytesPerUnit = 64

const (
	// bulkThreshold is the size from which the host does a copy or fill.
	// Smaller ones are covered by the loop or call around them.
	bulkThreshold = 2048

	// bulkChunk is how much is done between two charges, and so between two
	// chances to stop.
	bulkChunk = 1 << 20
)

// ErrOutOfBounds is the trap of a copy or fill that leaves the memory.
var ErrOutOfBounds = errors.New("out of bounds memory access")

// Copy is memory.copy, paid for a chunk at a time.
func Copy(mem []byte, dest, src, size uint32, charge func(units int64)) error {
	if uint64(max(dest, src))+uint64(size) > uint64(len(mem)) {
		return ErrOutOfBounds
	}
	to, from := mem[dest:][:size], mem[src:][:size]
	for len(to) > 0 {
		n := min(len(to), bulkChunk)
		charge(int64(n / BytesPerUnit))
		if dest <= src {
			copy(to[:n], from)
			to, from = to[n:], from[n:]
		} else { // from the end, as the ranges may overlap
			rest := len(to) - n
			copy(to[rest:], from[rest:])
			to = to[:rest]
		}
	}
	return nil
}

// Fill is memory.fill, paid for a chunk at a time.
func Fill(mem []byte, dest, value, size uint32, charge func(units int64)) error {
	if uint64(dest)+uint64(size) > uint64(len(mem)) {
		return ErrOutOfBounds
	}
	for to := mem[dest:][:size]; len(to) > 0; {
		chunk := to[:min(len(to), bulkChunk)]
		to = to[len(chunk):]
		charge(int64(len(chunk) / BytesPerUnit))
		if byte(value) == 0 {
			clear(chunk)
			continue
		}
		chunk[0] = byte(value)
		for done := 1; done < len(chunk); done *= 2 {
			copy(chunk[done:], chunk[:done])
		}
	}
	return nil
}
