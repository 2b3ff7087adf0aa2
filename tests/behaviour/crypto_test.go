package behaviour

import (
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestKeysRepeatOnlyInDeterministicRuns(t *testing.T) {
	req := js(`
		const c = require('crypto'), data = Buffer.from('a'), pem = {type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'p'};
		const [rsa, ec, ed] = [['rsa', {modulusLength: 1024}], ['ec', {namedCurve: 'P-256'}], ['ed25519']].map((a) => c.generateKeyPairSync(...a).privateKey);
		const made = [rsa.export(pem), ed.export(pem), c.sign('sha256', data, ec), c.sign('sha256', data, {key: rsa, padding: 6}),
			c.publicEncrypt(rsa, data), c.publicEncrypt({key: rsa, padding: 1}, data)];
		console.log(made.map((bytes) => c.hash('md5', bytes)), c.publicEncrypt(rsa, data).equals(c.publicEncrypt(rsa, data)) && process.exit(1))`)
	for _, req.Policy.Deterministic = range []bool{true, false} {
		first, second := run(t, req), run(t, req)
		same := first.Stdout == second.Stdout && first.FuelUsed == second.FuelUsed
		if !first.OK() || same != req.Policy.Deterministic {
			t.Errorf("deterministic %v: got %s\nand then %s", req.Policy.Deterministic, describe(first), describe(second))
		}
	}
}

func TestCiphersAndKeysCanBeStopped(t *testing.T) {
	for _, work := range []string{
		`c.createCipheriv('aes-128-ofb', key, key).update(Buffer.alloc(5e7))`,
		`c.createCipheriv('aes-128-gcm', key, key).setAAD(Buffer.alloc(5e7))`,
		`c.generateKeyPairSync('rsa', {modulusLength: 4096})`,
		`for (const {privateKey} = c.generateKeyPairSync('ec', {namedCurve: 'P-521'});;) c.sign('sha256', key, privateKey)`,
	} {
		req := js("const c = require('crypto'), key = Buffer.alloc(16);" + work)
		req.Policy.Fuel, req.Policy.Deterministic = 5_000_000, true
		wantStop(t, run(t, req), ijfw.ReasonFuel, "")
	}
}

func TestCryptoRefusesByName(t *testing.T) {
	wantOutput(t, js(`
		const c = require('crypto'), ed = c.generateKeyPairSync('ed25519').privateKey;
		const modulus = (bytes) => c.createPublicKey({format: 'jwk', key: {kty: 'RSA', e: 'AQAB', n: Buffer.alloc(bytes, 255).toString('base64url')}});
		console.log(modulus(1024).asymmetricKeyDetails.modulusLength, c.sign(null, Buffer.alloc(1 << 20), ed).length);
		for (const use of [() => modulus(1025), () => c.sign(null, Buffer.alloc((16 << 20) + 1), ed), () => c.generateKeyPairSync('rsa', {modulusLength: 8192}),
			() => c.createECDH('secp256k1'), () => c.createCipheriv('chacha20-poly1305', '', ''), () => c.generateKeyPairSync('ed448')]) {
			try { use() } catch (error) { console.log(error.code === 'ERR_SANDBOX_UNSUPPORTED' && error.message.split(' is not')[0]) }
		}`), `8192 64
An RSA key of 8200 bits, outside 1024 to 8192,
A message of more than 16 MiB for Ed25519 or OAEP
Making an RSA key of 8192 bits, outside 1024 to 4096,
The curve secp256k1
The cipher chacha20-poly1305
The key type ed448
`)
}
