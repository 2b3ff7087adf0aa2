package crypt

import (
	"errors"
	"io"
	"math/big"
)

const maxGeneratedBits = 4096

// GenerateRSA makes a key from random's bytes. The library's own generator
// can be neither stopped nor seeded, so this searches with its test for primes.
func GenerateRSA(bits, exponent int, random io.Reader, charge Charge) (Key, error) {
	if bits < minRSABits || bits > maxGeneratedBits {
		return Key{}, unsupported("Making an RSA key of %d bits, outside %d to %d,", bits, minRSABits, maxGeneratedBits)
	}
	if exponent < 3 || exponent%2 == 0 || exponent >= 1<<31-1 {
		return Key{}, errors.New("the exponent must be odd, and from 3 to 2^31 - 3")
	}
	r := rsaNumbers{E: big.NewInt(int64(exponent))}
	var belowP, belowQ *big.Int
	r.P, belowP, r.DP = findPrime((bits+1)/2, r.E, random, charge)
	r.Q, belowQ, r.DQ = findPrime(bits/2, r.E, random, charge)
	r.N = new(big.Int).Mul(r.P, r.Q)
	order := new(big.Int).Mul(belowP, belowQ)
	r.D = new(big.Int).ModInverse(r.E, order.Div(order, new(big.Int).GCD(nil, nil, belowP, belowQ)))
	if r.QInv = new(big.Int).ModInverse(r.Q, r.P); r.QInv == nil {
		return Key{}, errKey
	}
	return r.key(charge)
}

// findPrime returns a prime p, with p-1 and the inverse of e modulo that.
func findPrime(bits int, e *big.Int, random io.Reader, charge Charge) (p, below, inverse *big.Int) {
	const extraRounds = 5 // of Miller-Rabin, after Baillie-PSW; FIPS 186-5 asks no more of random candidates
	candidate := make([]byte, (bits+7)/8)
	for {
		charge(powerCost(bits) / 4) // Most have a small factor, and cost nothing.
		_, _ = io.ReadFull(random, candidate)
		p = new(big.Int).SetBytes(candidate)
		p.Rsh(p, uint(8*len(candidate)-bits))
		// With two top bits set in each, the product has its full length.
		p.SetBit(p, bits-1, 1).SetBit(p, bits-2, 1).SetBit(p, 0, 1)
		below = new(big.Int).Sub(p, big.NewInt(1))
		if inverse = new(big.Int).ModInverse(e, below); inverse != nil && p.ProbablyPrime(extraRounds) {
			return p, below, inverse
		}
	}
}
