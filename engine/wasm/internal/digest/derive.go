package digest

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/crypto/salsa20/salsa" //nolint:staticcheck // scrypt is defined on this core.
)

// The libraries' PBKDF2 and scrypt cannot be stopped part way, and allocate what
// they are asked to, so the loops of RFC 8018 and RFC 7914 are here.

const (
	maxInfoSize = 1024
	salsaSize   = 64
	salsaCost   = 16
)

// PBKDF2 fills out with a key.
func (a Algorithm) PBKDF2(out, password, salt []byte, iterations int) error {
	probe := a.create()
	if probe.Size() == 0 {
		return fmt.Errorf("%s cannot be used with a key", a.name)
	}
	if iterations < 1 {
		return fmt.Errorf("PBKDF2 needs at least 1 iteration, not %d", iterations)
	}
	mac := hmac.New(a.create, a.shorten(password, probe.BlockSize()))
	var link []byte
	var index uint32
	for part := range slices.Chunk(out, probe.Size()) {
		index++
		mac.Reset()
		a.write(mac, salt)
		a.write(mac, binary.BigEndian.AppendUint32(link[:0], index))
		link = mac.Sum(link[:0])
		copy(part, link)
		for range iterations - 1 {
			a.charge(2 * blockCost)
			mac.Reset()
			mac.Write(link)
			link = mac.Sum(link[:0])
			for i := range part {
				part[i] ^= link[i]
			}
		}
	}
	return nil
}

// HKDF fills out with a key.
func (a Algorithm) HKDF(out, secret, salt, info []byte) error {
	if len(info) > maxInfoSize {
		return fmt.Errorf("HKDF takes at most %d bytes of info, not %d", maxInfoSize, len(info))
	}
	extracted := make([]byte, a.create().Size())
	if salt == nil {
		salt = []byte{}
	}
	if err := a.Sum(extracted, nil, secret, salt); err != nil {
		return err
	}
	key, err := hkdf.Expand(a.create, extracted, string(info), len(out))
	a.charge(int64(len(key)/len(extracted)+1) * int64(2*blockCost+len(info)/bytesPerUnit))
	copy(out, key)
	return err
}

// Scrypt fills out with a key. work must have 128 * r * (n + p + 2) bytes.
func Scrypt(out, work, password, salt []byte, n, r, p int, charge Charge) error {
	if n < 2 || n&(n-1) != 0 || r < 1 || p < 1 {
		return errors.New("scrypt needs a power of 2 above 1 for N, and positive r and p")
	}
	blocks := len(work) / (2 * salsaSize) / r
	if n > blocks || p > blocks-n-2 {
		return errors.New("scrypt's work area is too small")
	}
	size := 2 * salsaSize * r
	x, y, lanes, table := work[:size], work[size:2*size], work[2*size:(2+p)*size], work[(2+p)*size:]
	sha, err := Lookup("sha256", charge)
	if err != nil {
		return err
	}
	if err := sha.PBKDF2(lanes, password, salt, 1); err != nil {
		return err
	}
	for lane := range slices.Chunk(lanes, size) {
		from := lane
		for i := range n {
			entry := table[i*size:][:size]
			mix(x, from, nil, entry, charge)
			from, x, y = x, y, x
		}
		for i := range n {
			if i == n-1 {
				mix(lane, from, choose(table, from, n), nil, charge)
				break
			}
			mix(x, from, choose(table, from, n), nil, charge)
			from, x, y = x, y, x
		}
	}
	return sha.PBKDF2(out, password, lanes, 1)
}

// choose returns the one of table's n entries that block points to.
func choose(table, block []byte, n int) []byte {
	i := int(binary.LittleEndian.Uint32(block[len(block)-salsaSize:])) & (n - 1)
	return table[i*len(block):][:len(block)]
}

// mix sets out to BlockMix of in XOR mask, and copies in to saved. Those two may be nil.
func mix(out, in, mask, saved []byte, charge Charge) {
	var state [salsaSize]byte
	absorb := func(at int) {
		subtle.XORBytes(state[:], state[:], in[at:at+salsaSize])
		if mask != nil {
			subtle.XORBytes(state[:], state[:], mask[at:at+salsaSize])
		}
	}
	absorb(len(in) - salsaSize)
	for i := range len(in) / salsaSize {
		charge(salsaCost)
		if saved != nil {
			copy(saved[i*salsaSize:][:salsaSize], in[i*salsaSize:])
		}
		absorb(i * salsaSize)
		salsa.Core208(&state, &state)
		copy(out[i%2*len(out)/2+i/2*salsaSize:], state[:])
	}
}
