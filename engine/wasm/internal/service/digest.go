package service

import (
	"fmt"
	"math"
	"strconv"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/digest"
)

func init() { register(digestHandlers) }

var digestHandlers = map[string]handler{
	"hash.update": {3, withAlgorithm(func(a digest.Algorithm, args [][]byte) ([]byte, error) {
		return a.Update(args[0], args[1], optionalKey(args[2:]))
	})},
	"hash.sum": {4, withAlgorithm(func(a digest.Algorithm, args [][]byte) ([]byte, error) {
		return nil, a.Sum(args[0], args[1], args[2], optionalKey(args[3:]))
	})},
	"hash.hkdf": {5, withAlgorithm(func(a digest.Algorithm, args [][]byte) ([]byte, error) {
		return nil, a.HKDF(args[0], args[1], args[2], args[3])
	})},
	"hash.pbkdf2":  {5, withAlgorithm(pbkdf2)},
	"hash.scrypt":  {7, scrypt},
	"hash.crc32":   {2, checksum(digest.CRC32)},
	"hash.adler32": {2, checksum(digest.Adler32)},
}

func withAlgorithm(call func(digest.Algorithm, [][]byte) ([]byte, error)) func(*Session, [][]byte) ([]byte, error) {
	return func(s *Session, args [][]byte) ([]byte, error) {
		a, err := digest.Lookup(shortName(args[0]), s.Charge)
		if err != nil {
			return nil, err
		}
		return call(a, args[1:])
	}
}

// optionalKey tells an empty key from none.
func optionalKey(rest [][]byte) []byte {
	if len(rest) == 0 {
		return nil
	}
	if rest[0] == nil {
		return []byte{}
	}
	return rest[0]
}

func pbkdf2(a digest.Algorithm, args [][]byte) ([]byte, error) {
	n, err := naturals(args[3:4])
	if err != nil {
		return nil, err
	}
	return nil, a.PBKDF2(args[0], args[1], args[2], n[0])
}

func scrypt(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[4:7])
	if err != nil {
		return nil, err
	}
	return nil, digest.Scrypt(args[0], args[1], args[2], args[3], n[0], n[1], n[2], s.Charge)
}

func checksum(update func(uint32, []byte, digest.Charge) uint32) func(*Session, [][]byte) ([]byte, error) {
	return func(s *Session, args [][]byte) ([]byte, error) {
		n, err := naturals(args[:1])
		if err != nil {
			return nil, err
		}
		return strconv.AppendUint(nil, uint64(update(uint32(n[0]), args[1], s.Charge)), 10), nil
	}
}

// shortName copies no more of an argument than a name or number can need.
func shortName(arg []byte) string { return string(arg[:min(len(arg), 64)]) }

// naturals parses decimal numbers that fit in 32 bits without a sign.
func naturals(args [][]byte) ([]int, error) {
	numbers := make([]int, len(args))
	for i, arg := range args {
		n, err := strconv.ParseUint(shortName(arg), 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%q is not a number from 0 to %d", shortName(arg), uint32(math.MaxUint32))
		}
		numbers[i] = int(n)
	}
	return numbers, nil
}
