package crypt

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rsa"
	"crypto/subtle"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"testing"
)

func free(int64) {}

func unhex(t *testing.T, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(text)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The vectors are those of RFC 3394, sections 4.1 and 4.6.
func TestWrapGivesThePublishedVectors(t *testing.T) {
	for _, c := range [][3]string{
		{"000102030405060708090a0b0c0d0e0f", "00112233445566778899aabbccddeeff", "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5"},
		{"000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f", "00112233445566778899aabbccddeeff000102030405060708090a0b0c0d0e0f",
			"28c9f404c4b810f4cbccb35cfb87f8263f5786e2d80ed326cbc7f0e71a99f43bfb988b9b7a02dd21"},
	} {
		plain := "a6a6a6a6a6a6a6a6" + c[1]
		data := unhex(t, plain)
		for i, want := range []string{c[2], plain} {
			must(t, Wrap(unhex(t, c[0]), data, i == 1, free))
			if got := hex.EncodeToString(data); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestGHashInPiecesGivesTheLibrarysTag(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	key, nonce := make([]byte, 32), make([]byte, 12)
	_, _ = random.Read(key)
	block, err := aes.NewCipher(key)
	must(t, err)
	gcm, err := cipher.NewGCM(block)
	must(t, err)
	for _, size := range []int{0, 1, 16, 17, 4099, stepSize, stepSize + 1, 3*stepSize + 5} {
		for _, piece := range []int{48, 4 * stepSize} {
			plain, extra := make([]byte, size), make([]byte, size%41)
			_, _ = random.Read(plain)
			_, _ = random.Read(extra)
			sealed := gcm.Seal(nil, nonce, plain, extra)
			lengths := []byte{6: byte(len(extra) >> 5), byte(len(extra) << 3), 13: byte(size >> 13), byte(size >> 5), byte(size << 3)}
			state := make([]byte, blockSize)
			for _, part := range slices.Concat([][]byte{extra}, slices.Collect(slices.Chunk(sealed[:size], piece)), [][]byte{lengths}) {
				must(t, GHash(key, state, part, free))
			}
			if subtle.XORBytes(state, state, gcm.Seal(nil, nonce, nil, nil)); !bytes.Equal(state, sealed[size:]) {
				t.Errorf("%d bytes in pieces of %d give another tag", size, piece)
			}
		}
	}
}

func TestGeneratedKeysPassTheLibrarysChecks(t *testing.T) {
	for bits, exponent := range map[int]int{1024: 3, 1025: 65537, 1032: 17} {
		key, err := GenerateRSA(bits, exponent, rand.NewChaCha8([32]byte{1}), free)
		must(t, err)
		private := key.private.(*rsa.PrivateKey)
		must(t, private.Validate())
		if private.N.BitLen() != bits || private.E != exponent || !private.Primes[0].ProbablyPrime(20) || !private.Primes[1].ProbablyPrime(20) {
			t.Errorf("asked for %d bits and the exponent %d, got %d and %d", bits, exponent, private.N.BitLen(), private.E)
		}
	}
}
