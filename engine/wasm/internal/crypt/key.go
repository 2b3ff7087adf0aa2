package crypt

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
)

const (
	maxKeySize = 16 << 10 // bytes of an encoded key or certificate
	minRSABits = 1024     // The library takes no fewer.
	maxRSABits = 8192
)

var (
	errKey = errors.New("the key is not valid")
	oidRSA = asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 1}
)

// unsupported is the error for what Node could do. The guest knows it by its start.
func unsupported(format string, args ...any) error {
	return fmt.Errorf("unsupported: "+format, args...)
}

// A Key is a public key, with or without its private half. Its operations are charged.
type Key struct {
	public  crypto.PublicKey
	private crypto.PrivateKey
	charge  Charge
}

// curveCost is the fuel for one multiplication on the largest curve, and for parsing any key.
const curveCost = 300_000

// cost is the fuel for one operation with the private half.
func (k Key) cost() int64 {
	switch public := k.public.(type) {
	case *rsa.PublicKey:
		return powerCost(public.N.BitLen())
	case *ecdsa.PublicKey:
		if public.Curve != elliptic.P256() {
			return curveCost
		}
	}
	return curveCost / 16
}

func powerCost(bits int) int64 {
	words := int64(bits/32 + 1)
	return words * words * words
}

func privateKey(private crypto.PrivateKey, charge Charge) (Key, error) {
	k, ok := private.(interface{ Public() crypto.PublicKey })
	if !ok {
		return Key{}, errKey
	}
	key := Key{k.Public(), private, charge}
	charge(key.cost())
	return key, nil
}

func publicKey(public crypto.PublicKey, charge Charge) (Key, error) {
	switch public := public.(type) {
	case *rsa.PublicKey:
		if err := checkRSA(public.N); err != nil {
			return Key{}, err
		}
	case *ecdsa.PublicKey, ed25519.PublicKey, *ecdh.PublicKey:
	default:
		return Key{}, unsupported("A key that is not RSA, EC, Ed25519 or X25519")
	}
	return Key{public, nil, charge}, nil
}

func checkRSA(n *big.Int) error {
	if n.BitLen() < minRSABits || n.BitLen() > maxRSABits {
		return unsupported("An RSA key of %d bits, outside %d to %d,", n.BitLen(), minRSABits, maxRSABits)
	}
	return nil
}

// rsaNumbers is the start of PKCS #1's RSAPrivateKey. The library computes with
// a key as it parses it, so these are read first, to check their sizes.
type rsaNumbers struct {
	Version                     int
	N, E, D, P, Q, DP, DQ, QInv *big.Int
}

func (r rsaNumbers) key(charge Charge) (Key, error) {
	if err := checkRSA(r.N); err != nil {
		return Key{}, err
	}
	outside := func(n *big.Int) bool { return n.Sign() <= 0 || n.Cmp(r.N) >= 0 }
	if r.E.BitLen() > 31 || slices.ContainsFunc([]*big.Int{r.E, r.D, r.P, r.Q, r.DP, r.DQ, r.QInv}, outside) {
		return Key{}, errKey
	}
	private := &rsa.PrivateKey{PublicKey: rsa.PublicKey{N: r.N, E: int(r.E.Int64())}, D: r.D, Primes: []*big.Int{r.P, r.Q}}
	private.Precomputed = rsa.PrecomputedValues{Dp: r.DP, Dq: r.DQ, Qinv: r.QInv}
	key, _ := privateKey(private, charge)
	private.Precompute()
	return key, private.Validate()
}

// Parse reads a key in DER. The format is pkcs8, pkcs1 or sec1 for a private key, and else spki, pkcs1Public or certificate.
func Parse(format string, der []byte, charge Charge) (Key, error) {
	if len(der) > maxKeySize {
		return Key{}, unsupported("A key of more than %d bytes", maxKeySize)
	}
	charge(curveCost / 16)
	der = slices.Clone(der) // Parsed keys point into it.
	var private crypto.PrivateKey
	var public crypto.PublicKey
	err := errKey
	switch format {
	case "pkcs8":
		var wrapper struct {
			Version   int
			Algorithm pkix.AlgorithmIdentifier
			Key       []byte
		}
		if _, err := asn1.Unmarshal(der, &wrapper); err == nil && wrapper.Algorithm.Algorithm.Equal(oidRSA) {
			return Parse("pkcs1", wrapper.Key, charge)
		}
		private, err = x509.ParsePKCS8PrivateKey(der)
	case "pkcs1":
		var numbers rsaNumbers
		if _, err = asn1.Unmarshal(der, &numbers); err == nil {
			return numbers.key(charge)
		}
	case "sec1":
		private, err = x509.ParseECPrivateKey(der)
	case "spki":
		public, err = x509.ParsePKIXPublicKey(der)
	case "pkcs1Public":
		public, err = x509.ParsePKCS1PublicKey(der)
	case "certificate":
		var certificate *x509.Certificate
		if certificate, err = x509.ParseCertificate(der); err == nil {
			public = certificate.PublicKey
		}
	}
	if err != nil {
		return Key{}, errKey // The library's message may quote much of the input.
	}
	if private != nil {
		return privateKey(private, charge)
	}
	return publicKey(public, charge)
}

// Encodings returns the key in each format of Parse's that can hold it.
func (k Key) Encodings() map[string][]byte {
	k.charge(k.cost() / 4)
	all := map[string][]byte{}
	all["spki"], _ = x509.MarshalPKIXPublicKey(k.public) // It fails only for kinds that no Key has.
	if k.private != nil {
		all["pkcs8"], _ = x509.MarshalPKCS8PrivateKey(k.private)
	}
	if public, ok := k.public.(*rsa.PublicKey); ok {
		all["pkcs1Public"] = x509.MarshalPKCS1PublicKey(public)
	}
	switch private := k.private.(type) {
	case *rsa.PrivateKey:
		all["pkcs1"] = x509.MarshalPKCS1PrivateKey(private)
	case *ecdsa.PrivateKey:
		all["sec1"], _ = x509.MarshalECPrivateKey(private)
	}
	return all
}
