package crypt

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"slices"
)

var curves = map[string]elliptic.Curve{"P-224": elliptic.P224(), "P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}

// octets are bytes that JSON holds in base64url.
type octets []byte

func (o octets) MarshalText() ([]byte, error) { return base64.RawURLEncoding.AppendEncode(nil, o), nil }

func (o *octets) UnmarshalText(text []byte) (err error) {
	*o, err = base64.RawURLEncoding.AppendDecode(nil, text)
	return err
}

func (o octets) number() *big.Int { return new(big.Int).SetBytes(o) }

// JWK is a key as RFC 7518 and RFC 8037 write it.
type JWK struct {
	Type  string `json:"kty"`
	N     octets `json:"n,omitempty"`
	E     octets `json:"e,omitempty"`
	X     octets `json:"x,omitempty"`
	Y     octets `json:"y,omitempty"`
	Curve string `json:"crv,omitempty"`
	D     octets `json:"d,omitempty"`
	P     octets `json:"p,omitempty"`
	Q     octets `json:"q,omitempty"`
	DP    octets `json:"dp,omitempty"`
	DQ    octets `json:"dq,omitempty"`
	QInv  octets `json:"qi,omitempty"`
}

// ParseJWK reads a key. A private key on a curve may leave out its point, and
// a public one may have a whole point of SEC 1, compressed or not, as its x.
func ParseJWK(text []byte, charge Charge) (Key, error) {
	var j JWK
	if len(text) > maxKeySize || json.Unmarshal(text, &j) != nil {
		return Key{}, errKey
	}
	charge(curveCost / 16)
	curve := curves[j.Curve]
	switch {
	case j.Type == "RSA" && j.D != nil:
		return rsaNumbers{0, j.N.number(), j.E.number(), j.D.number(), j.P.number(), j.Q.number(), j.DP.number(), j.DQ.number(), j.QInv.number()}.key(charge)
	case j.Type == "RSA" && j.E.number().BitLen() <= 31:
		return publicKey(&rsa.PublicKey{N: j.N.number(), E: int(j.E.number().Int64())}, charge)
	case j.Type == "EC" && curve != nil:
		return j.onCurve(curve, charge)
	case j.Type == "OKP" && j.Curve == "Ed25519" && len(j.D) == ed25519.SeedSize:
		return privateKey(ed25519.NewKeyFromSeed(j.D), charge)
	case j.Type == "OKP" && j.Curve == "Ed25519" && j.D == nil && len(j.X) == ed25519.PublicKeySize:
		return publicKey(ed25519.PublicKey(j.X), charge)
	case j.Type == "OKP" && j.Curve == "X25519" && j.D != nil:
		if private, err := ecdh.X25519().NewPrivateKey(j.D); err == nil {
			return privateKey(private, charge)
		}
	case j.Type == "OKP" && j.Curve == "X25519":
		if public, err := ecdh.X25519().NewPublicKey(j.X); err == nil {
			return publicKey(public, charge)
		}
	case slices.Contains([]string{"secp256k1", "Ed448", "X448"}, j.Curve):
		return Key{}, unsupported("The curve %s", j.Curve)
	}
	return Key{}, errKey
}

func (j JWK) onCurve(curve elliptic.Curve, charge Charge) (Key, error) {
	size := (curve.Params().BitSize + 7) / 8
	fixed := func(o []byte) []byte { return append(make([]byte, max(size-len(o), 0)), o...) }
	if j.D != nil {
		private, err := ecdsa.ParseRawPrivateKey(curve, fixed(j.D))
		if err != nil {
			return Key{}, errKey
		}
		key, _ := privateKey(private, charge)
		if own := key.JWK(); j.X != nil && !slices.Equal(slices.Concat(own.X, own.Y), slices.Concat(fixed(j.X), fixed(j.Y))) {
			return Key{}, errKey
		}
		return key, nil
	}
	point := j.X
	if j.Y != nil {
		point = slices.Concat([]byte{4}, fixed(j.X), fixed(j.Y))
	} else if x, y := elliptic.UnmarshalCompressed(curve, point); x != nil {
		point = slices.Concat([]byte{4}, fixed(x.Bytes()), fixed(y.Bytes()))
	}
	public, err := ecdsa.ParseUncompressedPublicKey(curve, point)
	if err != nil {
		return Key{}, errKey
	}
	return publicKey(public, charge)
}

// JWK returns the key's numbers.
func (k Key) JWK() (j JWK) {
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		j = JWK{Type: "RSA", N: public.N.Bytes(), E: big.NewInt(int64(public.E)).Bytes()}
	case *ecdsa.PublicKey:
		point, _ := public.Bytes() // Every Key's point is on its curve.
		j = JWK{Type: "EC", Curve: public.Params().Name, X: point[1 : 1+len(point)/2], Y: point[1+len(point)/2:]}
	case ed25519.PublicKey:
		j = JWK{Type: "OKP", Curve: "Ed25519", X: octets(public)}
	case *ecdh.PublicKey:
		j = JWK{Type: "OKP", Curve: "X25519", X: public.Bytes()}
	}
	switch private := k.private.(type) {
	case *rsa.PrivateKey:
		j.D, j.P, j.Q = private.D.Bytes(), private.Primes[0].Bytes(), private.Primes[1].Bytes()
		j.DP, j.DQ, j.QInv = private.Precomputed.Dp.Bytes(), private.Precomputed.Dq.Bytes(), private.Precomputed.Qinv.Bytes()
	case *ecdsa.PrivateKey:
		j.D, _ = private.Bytes()
	case ed25519.PrivateKey:
		j.D = private.Seed()
	case *ecdh.PrivateKey:
		j.D = private.Bytes()
	}
	return j
}
