package service

import (
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/crypt"
)

func init() { register(cryptHandlers) }

var cryptHandlers = map[string]handler{
	"aes.run": {6, runAES},
	"aes.ghash": {3, func(s *Session, args [][]byte) ([]byte, error) {
		return nil, crypt.GHash(args[0], args[1], args[2], s.Charge)
	}},
	"aes.wrap": {3, func(s *Session, args [][]byte) ([]byte, error) {
		return nil, crypt.Wrap(args[1], args[2], shortName(args[0]) == "1", s.Charge)
	}},
	"key.read":     {2, withKey(func(k crypt.Key, _ [][]byte) ([]byte, error) { return describeKey(k) })},
	"key.generate": {3, generateKey},
	"key.sign": {6, withKey(func(k crypt.Key, args [][]byte) ([]byte, error) {
		scheme, err := signingScheme(args[0], args[1])
		if err != nil {
			return nil, err
		}
		return k.Sign(scheme, args[2], seeded(args[3]))
	})},
	"key.verify": {6, withKey(func(k crypt.Key, args [][]byte) ([]byte, error) {
		scheme, err := signingScheme(args[0], args[1])
		if err != nil {
			return nil, err
		}
		valid, err := k.Verify(scheme, args[2], args[3])
		return strconv.AppendBool(nil, valid), err
	})},
	"key.encrypt": {6, withKey(func(k crypt.Key, args [][]byte) ([]byte, error) {
		return k.Encrypt(shortName(args[0]), args[1], args[2], seeded(args[3]))
	})},
	"key.decrypt": {5, withKey(func(k crypt.Key, args [][]byte) ([]byte, error) {
		return k.Decrypt(shortName(args[0]), args[1], args[2])
	})},
	"key.agree": {4, agree},
}

func runAES(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[1:3])
	if err != nil {
		return nil, err
	}
	mode := crypt.Mode{Name: shortName(args[0]), Decrypt: n[0] == 1, CounterBits: n[1]}
	return nil, mode.Run(args[3], args[4], args[5], s.Charge)
}

// readKey reads the key that a format and its bytes give.
func readKey(s *Session, args [][]byte) (crypt.Key, error) {
	if format := shortName(args[0]); format != "jwk" {
		return crypt.Parse(format, args[1], s.Charge)
	}
	return crypt.ParseJWK(args[1], s.Charge)
}

func withKey(call func(crypt.Key, [][]byte) ([]byte, error)) func(*Session, [][]byte) ([]byte, error) {
	return func(s *Session, args [][]byte) ([]byte, error) {
		k, err := readKey(s, args)
		if err != nil {
			return nil, err
		}
		return call(k, args[2:])
	}
}

func describeKey(k crypt.Key) ([]byte, error) {
	return json.Marshal(map[string]any{"jwk": k.JWK(), "der": k.Encodings()})
}

func generateKey(s *Session, args [][]byte) ([]byte, error) {
	n, err := naturals(args[:2])
	if err != nil {
		return nil, err
	}
	k, err := crypt.GenerateRSA(n[0], n[1], seeded(args[2]), s.Charge)
	if err != nil {
		return nil, err
	}
	return describeKey(k)
}

func agree(s *Session, args [][]byte) ([]byte, error) {
	own, err := readKey(s, args)
	other, otherErr := readKey(s, args[2:])
	if err = errors.Join(err, otherErr); err != nil {
		return nil, err
	}
	return own.Agree(other)
}

func signingScheme(hash, salt []byte) (scheme crypt.Scheme, err error) {
	scheme = crypt.Scheme{Hash: shortName(hash), PSS: len(salt) > 0}
	if scheme.PSS {
		var length int64
		length, err = strconv.ParseInt(shortName(salt), 10, 16)
		scheme.SaltLength = int(length)
	}
	return scheme, err
}

// seeded stretches the guest's 32 random bytes with a cryptographic generator.
func seeded(seed []byte) io.Reader {
	var key [32]byte
	copy(key[:], seed)
	return rand.NewChaCha8(key) //nolint:gosec // ChaCha8 is as strong as its seed.
}
