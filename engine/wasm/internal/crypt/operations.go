package crypt

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"io"
	"math/big"

	_ "github.com/ijfw/ijfw-wasm/engine/wasm/internal/digest" // It links in the hashes.
)

// maxMessage bounds what is hashed in one step: a message for Ed25519, or a label for OAEP.
const maxMessage = 16 << 20

var errOperation = errors.New("the key cannot do that")

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "ripemd160": crypto.RIPEMD160,
	"sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512,
	"sha512_224": crypto.SHA512_224, "sha512_256": crypto.SHA512_256,
	"sha3_224": crypto.SHA3_224, "sha3_256": crypto.SHA3_256, "sha3_384": crypto.SHA3_384, "sha3_512": crypto.SHA3_512,
}

// Scheme is a way to sign.
type Scheme struct {
	// Hash names what made the digest. Without one, the data is signed as it is.
	Hash string
	// PSS chooses that padding for RSA, over PKCS #1 v1.5.
	PSS bool
	// SaltLength is as in rsa.PSSOptions.
	SaltLength int
}

func (k Key) begin(hash string, data []byte) (crypto.Hash, error) {
	h, ok := hashes[hash]
	if !ok && hash != "" {
		return 0, unsupported("The digest %.64s, with a key pair,", hash)
	}
	if len(data) > maxMessage {
		return 0, unsupported("A message of more than %d MiB for Ed25519 or OAEP", maxMessage>>20)
	}
	k.charge(k.cost() + int64(len(data)/2))
	return h, nil
}

// Sign signs a digest, or for Ed25519 a message. ECDSA follows RFC 6979, and gives DER.
func (k Key) Sign(s Scheme, data []byte, random io.Reader) ([]byte, error) {
	h, err := k.begin(s.Hash, data)
	if err != nil {
		return nil, err
	}
	switch private := k.private.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(private, data), nil
	case *ecdsa.PrivateKey:
		if h != 0 {
			return private.Sign(nil, data, h)
		}
	case *rsa.PrivateKey:
		if !s.PSS {
			return rsa.SignPKCS1v15(nil, private, h, data)
		}
		if h != 0 {
			return rsa.SignPSS(random, private, h, data, &rsa.PSSOptions{SaltLength: s.SaltLength})
		}
	}
	return nil, errOperation
}

// Verify reports whether signature is one that Sign could have made.
func (k Key) Verify(s Scheme, data, signature []byte) (bool, error) {
	h, err := k.begin(s.Hash, data)
	if err != nil || len(signature) > maxKeySize {
		return false, err
	}
	switch public := k.public.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(public, data, signature), nil
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(public, data, signature), nil
	case *rsa.PublicKey:
		if !s.PSS {
			return rsa.VerifyPKCS1v15(public, h, data, signature) == nil, nil
		}
		if h != 0 {
			return rsa.VerifyPSS(public, h, data, signature, &rsa.PSSOptions{SaltLength: s.SaltLength}) == nil, nil
		}
	}
	return false, errOperation
}

// Encrypt uses RSA with OAEP. Without a hash it is the bare public operation, for paddings that the guest makes.
func (k Key) Encrypt(hash string, label, data []byte, random io.Reader) ([]byte, error) {
	h, err := k.begin(hash, label)
	public, ok := k.public.(*rsa.PublicKey)
	switch {
	case err != nil:
		return nil, err
	case !ok:
		return nil, errOperation
	case h != 0:
		return rsa.EncryptOAEP(h.New(), random, public, data, label)
	case len(data) != public.Size() || new(big.Int).SetBytes(data).Cmp(public.N) >= 0:
		return nil, rsa.ErrMessageTooLong
	}
	m := new(big.Int).SetBytes(data)
	return m.Exp(m, big.NewInt(int64(public.E)), public.N).FillBytes(make([]byte, public.Size())), nil
}

// Decrypt undoes RSA with OAEP.
func (k Key) Decrypt(hash string, label, data []byte) ([]byte, error) {
	h, err := k.begin(hash, label)
	if err != nil {
		return nil, err
	}
	private, ok := k.private.(*rsa.PrivateKey)
	if !ok || h == 0 {
		return nil, errOperation
	}
	return rsa.DecryptOAEP(h.New(), nil, private, data, label)
}

// Agree returns the secret that this private key shares with another's public one.
func (k Key) Agree(other Key) (secret []byte, err error) {
	k.charge(k.cost())
	private, _ := k.private.(*ecdh.PrivateKey)
	public, _ := other.public.(*ecdh.PublicKey)
	if key, ok := k.private.(*ecdsa.PrivateKey); ok {
		private, err = key.ECDH()
	}
	if key, ok := other.public.(*ecdsa.PublicKey); ok && err == nil {
		public, err = key.ECDH()
	}
	if err != nil {
		return nil, unsupported("ECDH on the curve P-224")
	}
	if private == nil || public == nil {
		return nil, errOperation
	}
	return private.ECDH(public)
}
