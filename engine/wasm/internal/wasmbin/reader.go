package wasmbin

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errTruncated = errors.New("the module is cut short")

// Reader decodes a byte string. After the first fault it returns zeros and
// keeps the fault in Err, so that callers check once, at the end.
type Reader struct {
	Rest []byte
	Err  error
}

// More reports whether bytes remain and no fault has occurred.
func (r *Reader) More() bool { return r.Err == nil && len(r.Rest) > 0 }

// Failf records a fault, unless there is one already.
func (r *Reader) Failf(format string, args ...any) {
	if r.Err == nil {
		r.Err = fmt.Errorf(format, args...)
	}
	r.Rest = nil
}

// Finish returns the fault, or an error if bytes are left.
func (r *Reader) Finish() error {
	if r.More() {
		r.Failf("a section has trailing bytes")
	}
	return r.Err
}

// Bytes returns the next n bytes, without copying them.
func (r *Reader) Bytes(n uint32) []byte {
	if uint64(n) > uint64(len(r.Rest)) {
		r.Failf("%w", errTruncated)
		return nil
	}
	b := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return b
}

// Byte returns the next byte.
func (r *Reader) Byte() byte {
	if b := r.Bytes(1); b != nil {
		return b[0]
	}
	return 0
}

// U32 returns the next unsigned LEB128 number.
func (r *Reader) U32() uint32 {
	v, n := binary.Uvarint(r.Rest)
	if n <= 0 || n > binary.MaxVarintLen32 || v>>32 != 0 {
		r.Failf("malformed integer")
		return 0
	}
	r.Rest = r.Rest[n:]
	return uint32(v)
}

// Signed returns the next signed LEB128 number.
func (r *Reader) Signed() int64 {
	var v int64
	for shift := 7; shift <= 70; shift += 7 {
		b := r.Byte()
		v |= int64(b&0x7f) << (shift - 7)
		if b&0x80 == 0 {
			if b&0x40 != 0 {
				v |= -1 << shift
			}
			return v
		}
	}
	r.Failf("malformed integer")
	return 0
}

// Count returns the length of a vector, which is never more than the bytes left.
func (r *Reader) Count() uint32 {
	n := r.U32()
	if uint64(n) > uint64(len(r.Rest)) {
		r.Failf("%w", errTruncated)
		return 0
	}
	return n
}

// Sized returns a byte string that is preceded by its length.
func (r *Reader) Sized() []byte { return r.Bytes(r.U32()) }

// Since returns what has been read since Rest was equal to mark.
func (r *Reader) Since(mark []byte) []byte { return mark[:len(mark)-len(r.Rest)] }

// AppendU32 appends v as an unsigned LEB128 number.
func AppendU32(b []byte, v uint32) []byte { return binary.AppendUvarint(b, uint64(v)) }

// AppendSized appends s, preceded by its length.
func AppendSized[S ~string | ~[]byte](b []byte, s S) []byte {
	return append(AppendU32(b, uint32(len(s))), s...)
}
