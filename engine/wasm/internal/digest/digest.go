// Package digest computes hashes and derives keys for a guest.
//
// It keeps nothing between calls: a hash in progress is a byte string that the
// guest holds, and large results and work areas are the guest's own memory.
package digest

import (
	"crypto/md5"  //nolint:gosec // Scripts choose their algorithm.
	"crypto/sha1" //nolint:gosec // Scripts choose their algorithm.
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"slices"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
	"golang.org/x/crypto/ripemd160" //nolint:gosec,staticcheck // Scripts choose their algorithm.
)

const (
	stepSize     = 128 << 10 // bytes hashed between two charges
	bytesPerUnit = 4
	blockCost    = 32 // of starting or finishing a hash
)

var errState = errors.New("the state of the hash is not valid")

// Charge pays fuel. It panics when the run must stop.
type Charge func(units int64)

var algorithms = map[string]func() hash.Hash{
	"md5":        md5.New,
	"sha1":       sha1.New,
	"sha224":     sha256.New224,
	"sha256":     sha256.New,
	"sha384":     sha512.New384,
	"sha512":     sha512.New,
	"sha512_224": sha512.New512_224,
	"sha512_256": sha512.New512_256,
	"sha3_224":   func() hash.Hash { return sha3.New224() },
	"sha3_256":   func() hash.Hash { return sha3.New256() },
	"sha3_384":   func() hash.Hash { return sha3.New384() },
	"sha3_512":   func() hash.Hash { return sha3.New512() },
	"shake_128":  func() hash.Hash { return shake{sha3.NewSHAKE128()} },
	"shake_256":  func() hash.Hash { return shake{sha3.NewSHAKE256()} },
	"blake2b":    func() hash.Hash { h, _ := blake2b.New512(nil); return h }, // Only a key can be refused.
	"blake2s":    func() hash.Hash { h, _ := blake2s.New256(nil); return h },
	"ripemd160":  ripemd160.New,
}

// shake is a hash with no size of its own: its result is read, not summed.
type shake struct{ *sha3.SHAKE }

func (shake) Size() int           { return 0 }
func (shake) Sum(b []byte) []byte { return b }

// Algorithm is a hash function whose work is charged for.
type Algorithm struct {
	name   string
	create func() hash.Hash
	charge Charge
}

// Lookup finds an algorithm by the name that Python's hashlib gives it.
func Lookup(name string, charge Charge) (Algorithm, error) {
	create, ok := algorithms[name]
	if !ok {
		return Algorithm{}, fmt.Errorf("there is no hash algorithm %.64q", name)
	}
	return Algorithm{name, create, charge}, nil
}

// Update returns the state that follows from hashing data. An empty state is the
// start. A key that is not nil makes the hash an HMAC, and must come with every call.
func (a Algorithm) Update(state, data, key []byte) ([]byte, error) {
	h, err := a.resume(state, key)
	if err != nil {
		return nil, err
	}
	m, ok := h.(encoding.BinaryMarshaler)
	if !ok {
		return nil, fmt.Errorf("%s takes all of its data at once", a.name)
	}
	a.write(h, data)
	return m.MarshalBinary()
}

// Sum is like Update, but fills out with the digest. Only SHAKE gives a choice of its size.
func (a Algorithm) Sum(out, state, data, key []byte) error {
	h, err := a.resume(state, key)
	if err != nil {
		return err
	}
	a.write(h, data)
	if x, ok := h.(shake); ok {
		for part := range slices.Chunk(out, stepSize) {
			a.charge(int64(len(part) / bytesPerUnit))
			_, _ = x.Read(part) // It never fails.
		}
		return nil
	}
	if len(out) != h.Size() {
		return fmt.Errorf("a %s digest has %d bytes, not %d", a.name, h.Size(), len(out))
	}
	sum := h.Sum(nil)
	if key != nil {
		a.pad(h, key, outerPad)
		h.Write(sum)
		sum = h.Sum(sum[:0])
	}
	copy(out, sum)
	return nil
}

// The pads of RFC 2104. crypto/hmac cannot save its state.
const (
	innerPad = 0x36
	outerPad = 0x5c
)

// pad restarts h with one block: the key, masked.
func (a Algorithm) pad(h hash.Hash, key []byte, mask byte) {
	block := make([]byte, h.BlockSize())
	copy(block, a.shorten(key, len(block)))
	for i := range block {
		block[i] ^= mask
	}
	h.Reset()
	a.write(h, block)
}

// shorten returns an HMAC key that equals key and fits in a block.
func (a Algorithm) shorten(key []byte, blockSize int) []byte {
	if len(key) <= blockSize {
		return key
	}
	h := a.create()
	a.write(h, key)
	return h.Sum(nil)
}

func (a Algorithm) resume(state, key []byte) (hash.Hash, error) {
	h := a.create()
	if key != nil && h.Size() == 0 {
		return nil, fmt.Errorf("%s cannot be used with a key", a.name)
	}
	if len(state) == 0 {
		if key != nil {
			a.pad(h, key, innerPad)
		}
		return h, nil
	}
	u, ok := h.(encoding.BinaryUnmarshaler)
	if !ok || !a.plausible(h, state) || u.UnmarshalBinary(state) != nil {
		return nil, errState
	}
	return h, nil
}

// plausible checks what the libraries take on trust, and would later panic on.
func (a Algorithm) plausible(h hash.Hash, state []byte) bool {
	m, ok := h.(encoding.BinaryMarshaler)
	if !ok {
		return false
	}
	fresh, err := m.MarshalBinary()
	if err != nil || len(fresh) != len(state) {
		return false
	}
	last := len(state) - 1
	switch h.(type) {
	case shake, *sha3.SHA3: // It ends with whether output has been read.
		return state[last] == fresh[last]
	}
	if a.name == "blake2b" || a.name == "blake2s" { // It ends with a size, a block and an offset into that.
		size := last - h.BlockSize() - 1
		return state[size] == fresh[size] && int(state[last]) <= h.BlockSize()
	}
	return true
}

func (a Algorithm) write(h hash.Hash, data []byte) {
	a.charge(blockCost)
	for part := range slices.Chunk(data, stepSize) {
		a.charge(int64(len(part) / bytesPerUnit))
		h.Write(part)
	}
}

// CRC32 continues the checksum that gzip and zip use.
func CRC32(sum uint32, data []byte, charge Charge) uint32 {
	for part := range slices.Chunk(data, stepSize) {
		charge(int64(len(part) / (8 * bytesPerUnit)))
		sum = crc32.Update(sum, crc32.IEEETable, part)
	}
	return sum
}

// Adler32 continues the checksum that zlib uses.
func Adler32(sum uint32, data []byte, charge Charge) uint32 {
	h := adler32.New()
	// The package resumes only from its saved state, which ends with the sum.
	state, _ := h.(encoding.BinaryMarshaler).MarshalBinary()
	binary.BigEndian.PutUint32(state[len(state)-adler32.Size:], sum)
	_ = h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state)
	for part := range slices.Chunk(data, stepSize) {
		charge(int64(len(part) / (2 * bytesPerUnit)))
		h.Write(part)
	}
	return h.Sum32()
}
