// Node made these keys for this test, and what it signed, encrypted and locked with them.
const KEYS = {
  "rsa": "MIICdQIBADANBgkqhkiG9w0BAQEFAASCAl8wggJbAgEAAoGBAMndlmaMCN7p1tjkcyDywK5pfrE2tVcClMU9b38hfQ0N/km565DmnUnJeQ8jxEZ6kWMcaHzgMeSqreX/do5sjNm0xCRbjNnF+7JxgpJD9yONzOOjA0gQTplfa8WvgXS34prfHnb6M/+ewHvR4To9eFg77YLVadwt1ebBJQuiq45HAgMBAAECgYB3Uq87kJ0RvyHLdUaEfFne/ubvs8n/U7xC1uzYNiBoHhRo2ihfr6Hb4ubXRyoXCw5zinBNGG0FoMpIQPiAebPLU6Gr0083mKJR5KjtWWxC5JGC8UgLMQ28fFFW1y6n5JESeBY1TM5s0l3iA9ehJdhZEtvTJamcmW4Z3K8OVzhEmQJBAObZGWVrkN6O0r/2rcKjSZUtYLE6cyF1CiC05RY0p/P9oRZB7hJffLUHDTXs6Yd8PjDnj/ViIevq5jQVd98YkjUCQQDf3BkuxQve13S+l6zY+EIInNGLl+nvAkh53d2Mh4jANr2FsKBih1ySpfsyUpVISIOtAdn91difWufYChr38O4LAkBRm23e7KfKBbN7KTlEFXVtxxznikIpEbcC2PAjaXn2RzMrKyN+W0M6u8NvzNDBlKpnn3TEymwzelbnEq/NrmIBAkBYm9Fn/t0c/uGaE4V6eIIC0Lfs7lvNnHS9sEFiv780fjZ0dZ52gaf18DdHCwNGElX0pDf6TqwpH52HmTBllftTAkBXc1lgmMFuj0i4dITqlRLl7VUj4iNmV32oGrZh6b4v1395wqzyHDGomeAxTCou4gx4J9we/gvCoLglJWcUwcQY",
  "ec": "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgAwnC5QbB4T1g4nSjC4fQ0VyNhfZmzifmWPqn9dBz8d2hRANCAAQnCcOmpxBD/HZrruy/ZMBp6PXahf3ub8LPQXfeZP2iG1vs2ERI3ogTOKIKajxZX49gB8pzofQ2OP79wKbaQUGf",
  "ed25519": "MC4CAQAwBQYDK2VwBCIEIM3HfsD8DE8VxfWjgu+ixJ1mDB1vvxTY6nBR65yuiYkW",
  "x25519": "MC4CAQAwBQYDK2VuBCIEIGjov799BmzQwxNMRFWRaBoR8gD8uKaYtXXU7c3ECM5r"
};
const MADE = {
  "ecdsa": "MEYCIQCuLaldu6Ke3Zi9NpnDFiUWjY3/rO7GzZViYtYJzk7pnQIhAP/jjWrxemPHyL+yueJWSNk4qtCWbOVstJOAJSq8lU66",
  "pss": "UOz0piT/OGfh9NtAldXa0CIjluJtUpEKmRoeKS4m17uLKhysnCZfoyxaiRx8yx6Gi6SFfljQEyTVA3H10dZpG2/kGcG+lVN/2sl5oz/2SKvjLx8oGDo1iZOyfDg1+GijvhR1yrcfhFnz/sYJ2VhTAsVKkfBSeXtMk8VdNanyxvU=",
  "oaep": "s7t24WIKUUEKkyC68ezNcNvt5m6/rGNkOVBWfUwFpnwiRSBpnyrtC6KNd7tmvDXKQ2+L0HVGEiDqFWm0aDhxW2faA3LREekMiTJL0uFyRuMjcngvwsUaNOBDNNUWPy7IoDpMwwsgtt7ECKyrwg7SEfV0qEXRSYKnMwVoVfWurf4=",
  "locked": "MIHsMFcGCSqGSIb3DQEFDTBKMCkGCSqGSIb3DQEFDDAcBAi3lz1yFgczUwICCAAwDAYIKoZIhvcNAgkFADAdBglghkgBZQMEASoEELYCMYkWA3zzzJ1JCM/NXi4EgZA7WR4bzOLL3oODEt3KOdehblAyvpXc72C0zkTzpqQDYFeD3JX3cXQBCMqmGLuO2QIDOlJgo5S4OavBE67SXZHshDkGpaAqBdYKYoO9PDF0jOWbckwN8P82c/ZxmUgprpL4V0+WdE9YT1620EMYc+eUNRodIzyNmp/fysx1D3Bi5VQ+6rvFImio7JgQoEW2e4s="
};

const crypto = require('crypto');
const short = (data) => crypto.hash('md5', data).slice(0, 12);
const attempt = (f) => { try { return f(); } catch (error) { return error.code; } };
const data = Buffer.from('order 17'), made = (name) => Buffer.from(MADE[name], 'base64');
const keys = {};
for (const [name, key] of Object.entries(KEYS)) {
  const own = keys[name] = crypto.createPrivateKey({ key, encoding: 'base64', format: 'der', type: 'pkcs8' });
  for (const half of [own, crypto.createPublicKey(own)]) {
    const read = half === own ? crypto.createPrivateKey : crypto.createPublicKey;
    const forms = [{ format: 'jwk' }, ...['pkcs8', 'spki', 'pkcs1', 'sec1'].flatMap((type) => [{ type, format: 'pem' }, { type, format: 'der' }])];
    console.log(half.type, half.asymmetricKeyType, half.asymmetricKeyDetails, structuredClone(half).equals(half), forms.map((form) => attempt(() => {
      const key = half.export(form);
      return `${short(form.format === 'jwk' ? JSON.stringify(key) : key)}/${read({ ...form, key }).equals(half)}`;
    })).join(' '));
  }
}
const { rsa, ec, ed25519, x25519 } = keys;
const saved = `\ufeffmy key\r\n${ec.export({ type: 'sec1', format: 'pem' }).replaceAll('\n', '\r\n')}`;
console.log(crypto.createPrivateKey(saved).equals(ec), attempt(() => crypto.createPrivateKey('no key')), attempt(() => crypto.createPrivateKey(crypto.createPublicKey(ec))) !== undefined);

const locked = { key: made('locked'), type: 'pkcs8', format: 'der' };
const relocked = rsa.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'é' });
console.log(crypto.createPrivateKey({ ...locked, passphrase: 'pw' }).equals(ec), attempt(() => crypto.createPrivateKey(locked)),
  attempt(() => crypto.createPrivateKey({ ...locked, passphrase: 'no' })), crypto.createPrivateKey({ key: relocked, passphrase: 'é' }).equals(rsa));

console.log(['sha1', 'RSA-SHA256', 'sha3-256'].map((name) => short(crypto.createSign(name).update('order ').update('17').sign(rsa, 'hex'))), short(crypto.sign(null, data, ed25519)));
console.log(crypto.verify('sha256', data, ec, made('ecdsa')), crypto.createVerify('sha256').end(data).verify({ key: rsa, padding: 6 }, MADE.pss, 'base64'));
for (const [name, options] of [['sha256', { key: rsa }], ['sha384', { key: rsa, padding: 6, saltLength: -1 }], ['sha512', { key: ec }],
  ['sha256', { key: ec, dsaEncoding: 'ieee-p1363' }], [null, { key: ed25519 }]]) {
  const signature = crypto.sign(name, data, options);
  console.log(crypto.verify(name, data, options, signature), crypto.verify(name, Buffer.from('order 18'), options, signature));
}
console.log(`${crypto.privateDecrypt({ key: rsa, oaepHash: 'sha256', oaepLabel: data }, made('oaep'))}`, attempt(() => crypto.privateDecrypt(rsa, made('oaep'))),
  `${crypto.privateDecrypt(rsa, crypto.publicEncrypt(rsa, data))}`, short(crypto.privateEncrypt(rsa, data)), `${crypto.publicDecrypt(rsa, crypto.privateEncrypt(rsa, data))}`,
  crypto.publicEncrypt({ key: rsa, padding: 1 }, data).length, attempt(() => crypto.publicEncrypt(rsa, Buffer.alloc(100))), attempt(() => crypto.sign(null, data, x25519)));

const alice = crypto.createECDH('secp384r1'), bob = crypto.createECDH('secp384r1');
alice.setPrivateKey('0102', 'hex');
console.log(alice.getPublicKey('hex', 'compressed'), alice.computeSecret(bob.generateKeys(null, 'compressed')).equals(bob.computeSecret(alice.getPublicKey())),
  attempt(() => alice.computeSecret(data)), short(crypto.diffieHellman({ privateKey: x25519, publicKey: crypto.createPublicKey(x25519) })));

(async () => {
  const generate = require('util').promisify(crypto.generateKeyPair);
  for (const [type, options] of [['rsa', { modulusLength: 1024, publicExponent: 3 }], ['ec', { namedCurve: 'P-521' }], ['ed25519', {}]]) {
    const { publicKey, privateKey } = await generate(type, { ...options, publicKeyEncoding: { type: 'spki', format: 'pem' } });
    console.log(privateKey.asymmetricKeyDetails, publicKey.length, crypto.verify(null, data, publicKey, crypto.sign(null, data, privateKey)));
  }
})();
