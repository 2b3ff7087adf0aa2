// Package codec compresses and decompresses for a guest, in the manner of zlib:
// the caller brings the input and the room for the output, a piece at a time.
package codec

import (
	"fmt"
)

// Flush says how much of the input so far must show in the output. The numbers are zlib's.
type Flush int

// The modes that differ. Any other is taken for SyncFlush.
const (
	NoFlush   Flush = 0
	SyncFlush Flush = 2
	FullFlush Flush = 3
	Finish    Flush = 4
)

const (
	inputStep  = 16 << 10 // bytes read between two charges
	outputStep = 64 << 10
	windowSize = 32 << 10

	// MaxBrotliQuality is the best quality whose steps are short enough to be stopped.
	MaxBrotliQuality = 5
)

// Error is a fault in the data, with Node's code and words for it.
type Error struct{ Code, Message string }

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Options describe a stream.
type Options struct {
	// Kind is the name of Node's class: Deflate, DeflateRaw, Gzip, BrotliCompress,
	// Inflate, InflateRaw, Gunzip, Unzip or BrotliDecompress. GunzipMember is a
	// Gunzip that ends with the first member, as zlib itself does.
	Kind string

	Level      int // 0 to 9; for Brotli, 0 to 11
	WindowBits int // 8 to 15; for Brotli, 10 to 24
	Dictionary []byte
}

// Progress is the outcome of a step.
type Progress struct {
	// Read counts the input taken. It is negative when the stream ends before
	// bytes that an earlier step took.
	Read    int
	Written int
	Ended   bool
}

// Stream is a compressor or decompressor.
type Stream interface {
	// Step works until out is full, or in is used up and flush is honoured.
	// It keeps neither slice. charge pays fuel, and may panic.
	Step(out, in []byte, flush Flush, charge func(units int64)) (Progress, error)

	// Close frees the stream.
	Close()
}

// Footprint returns a bound on the host memory that a stream of a kind holds.
func Footprint(kind string) int {
	switch kind {
	case "BrotliCompress", "BrotliDecompress":
		return 24 << 20
	case "Deflate", "DeflateRaw", "Gzip":
		return 1280 << 10
	default:
		return 160 << 10
	}
}

// Open starts a stream. It does not keep the dictionary.
func Open(o Options, charge func(units int64)) (Stream, error) {
	switch o.Kind {
	case "Deflate", "DeflateRaw", "Gzip":
		return newDeflater(o, charge)
	case "BrotliCompress":
		return newBrotliCompressor(o)
	case "Inflate", "InflateRaw", "Gunzip", "GunzipMember", "Unzip", "BrotliDecompress":
		return newDecompressor(o.Kind, newDictionary(o.Dictionary, charge)), nil
	}
	return nil, fmt.Errorf("there is no kind of stream %.64q", o.Kind)
}
