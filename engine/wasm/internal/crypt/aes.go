// Package crypt encrypts, signs and makes keys for a guest.
//
// It keeps nothing between calls, and has no randomness of its own: the guest
// holds every key and counter and brings a seed, so a deterministic run repeats.
// Work is charged before it is done, in steps of bounded length.
package crypt

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

const (
	blockSize    = aes.BlockSize
	stepSize     = 64 << 10 // bytes between two charges
	bytesPerUnit = 4
	setupCost    = 128 // of expanding a key
	maxWrapped   = 16 << 10
)

// Charge pays fuel. It panics when the run must stop.
type Charge func(units int64)

// Mode is a way to run AES over many blocks.
type Mode struct {
	Name    string // ecb, cbc, cfb, ofb or ctr
	Decrypt bool
	// CounterBits is how many of the lowest bits of a counter block count, and wrap around.
	CounterBits int
}

// Run transforms data in place, and moves iv past the whole blocks in it.
func (m Mode) Run(key, iv, data []byte, charge Charge) error {
	charge(setupCost)
	block, err := aes.NewCipher(key)
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"ecb", "cbc", "cfb", "ofb", "ctr"}, m.Name):
		return fmt.Errorf("there is no mode %.64q", m.Name)
	case len(iv) != blockSize:
		return errors.New("the IV must have 16 bytes")
	case (m.Name == "ecb" || m.Name == "cbc") && len(data)%blockSize != 0:
		return errors.New("the data must be whole blocks")
	case m.CounterBits < 1 || m.CounterBits > 8*blockSize:
		return errors.New("a counter has 1 to 128 bits")
	}
	chain := [blockSize]byte(iv) // A copy, since the guest may pass an IV that lies within the data.
	for len(data) > 0 {
		part := data[:m.stepLength(chain[:], len(data))]
		charge(setupCost + int64(len(part)/bytesPerUnit))
		m.step(block, chain[:], part)
		data = data[len(part):]
	}
	copy(iv, chain[:])
	return nil
}

func (m Mode) counter(iv []byte) (count, limit *big.Int) {
	limit = new(big.Int).Lsh(big.NewInt(1), uint(m.CounterBits))
	count = new(big.Int).SetBytes(iv)
	return count.Mod(count, limit), limit
}

// stepLength ends a step where the counter wraps, since the library's has all 128 bits.
func (m Mode) stepLength(iv []byte, left int) int {
	if m.Name == "ctr" {
		count, limit := m.counter(iv)
		if room := limit.Sub(limit, count); room.Cmp(big.NewInt(stepSize/blockSize)) < 0 {
			return min(left, int(room.Int64())*blockSize)
		}
	}
	return min(left, stepSize)
}

//nolint:staticcheck // Scripts choose their mode.
func (m Mode) step(block cipher.Block, iv, part []byte) {
	whole := len(part) / blockSize * blockSize
	last := part[max(whole-blockSize, 0):whole]
	input := slices.Clone(last)
	switch {
	case m.Name == "ecb":
		one := block.Encrypt
		if m.Decrypt {
			one = block.Decrypt
		}
		for b := range slices.Chunk(part, blockSize) {
			one(b, b)
		}
	case m.Name == "ctr":
		cipher.NewCTR(block, iv).XORKeyStream(part, part)
		count, limit := m.counter(iv)
		next := new(big.Int).SetBytes(iv)
		next.Sub(next, count)
		count.Add(count, big.NewInt(int64(whole/blockSize)))
		next.Add(next, count.Mod(count, limit)).FillBytes(iv)
	case m.Name == "ofb":
		cipher.NewOFB(block, iv).XORKeyStream(part, part)
		subtle.XORBytes(iv, input, last)
	case m.Name == "cbc" && m.Decrypt:
		cipher.NewCBCDecrypter(block, iv).CryptBlocks(part, part)
		copy(iv, input)
	case m.Name == "cbc":
		cipher.NewCBCEncrypter(block, iv).CryptBlocks(part, part)
		copy(iv, last)
	case m.Decrypt:
		cipher.NewCFBDecrypter(block, iv).XORKeyStream(part, part)
		copy(iv, input)
	default:
		cipher.NewCFBEncrypter(block, iv).XORKeyStream(part, part)
		copy(iv, last)
	}
}

// GHash continues GCM's hash, whose state is one block, over data padded with zeros to whole blocks.
//
// The library takes a message only in one piece, but a stream comes in many. So each step has it
// authenticate all but the last block. It ends that hash with a block of lengths, and since the
// hash is linear, one multiplication puts the real last block in the place of that one.
func GHash(key, state, data []byte, charge Charge) error {
	charge(4 * setupCost)
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil || len(state) != blockSize {
		return errors.Join(err, errors.New("the state must have 16 bytes"))
	}
	var h [blockSize]byte
	block.Encrypt(h[:], h[:])
	nonce := make([]byte, gcm.NonceSize())
	mask := gcm.Seal(nil, nonce, nil, nil) //nolint:gosec // It encrypts nothing.
	for part := range slices.Chunk(data, stepSize) {
		charge(setupCost + int64(len(part)/bytesPerUnit))
		padded := make([]byte, (len(part)+blockSize-1)/blockSize*blockSize)
		copy(padded, part)
		subtle.XORBytes(padded, padded, state)
		head, last := padded[:len(padded)-blockSize], padded[len(padded)-blockSize:]
		binary.BigEndian.PutUint64(last, binary.BigEndian.Uint64(last)^uint64(8*len(head)))
		subtle.XORBytes(state, gcm.Seal(nil, nonce, nil, head), mask) //nolint:gosec // It encrypts nothing.
		subtle.XORBytes(state, state, multiply(last, h[:]))
	}
	return nil
}

// multiply is the product of NIST SP 800-38D, section 6.3.
func multiply(x, y []byte) []byte {
	var z0, z1 uint64
	v0, v1 := binary.BigEndian.Uint64(y), binary.BigEndian.Uint64(y[8:])
	for i := range 8 * blockSize {
		bit := -uint64(x[i/8] >> (7 - i%8) & 1)
		z0, z1 = z0^v0&bit, z1^v1&bit
		v0, v1 = v0>>1^0xe1<<56&-(v1&1), v1>>1|v0<<63
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, z0), z1)
}

// Wrap runs the rounds of RFC 3394 in place, on the check value followed by the key data.
func Wrap(key, data []byte, undo bool, charge Charge) error {
	const half, rounds = blockSize / 2, 6
	block, err := aes.NewCipher(key)
	if err != nil {
		return err
	}
	if len(data) < 3*half || len(data) > maxWrapped+half || len(data)%half != 0 {
		return fmt.Errorf("a wrapped key has 16 to %d bytes, in groups of 8", maxWrapped)
	}
	charge(setupCost + int64(rounds*len(data)))
	n := len(data)/half - 1
	var b [blockSize]byte
	copy(b[:], data[:half])
	for i := range rounds * n {
		if undo {
			i = rounds*n - 1 - i
		}
		group := data[(1+i%n)*half:][:half]
		count := func() { binary.BigEndian.PutUint64(b[:], binary.BigEndian.Uint64(b[:])^uint64(i+1)) }
		copy(b[half:], group)
		if undo {
			count()
			block.Decrypt(b[:], b[:])
		} else {
			block.Encrypt(b[:], b[:])
			count()
		}
		copy(group, b[half:])
	}
	copy(data, b[:half])
	return nil
}
