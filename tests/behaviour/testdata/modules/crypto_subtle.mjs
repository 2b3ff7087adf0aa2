import { KeyObject, createHmac, verify } from 'node:crypto';
const { subtle } = crypto;
const bytes = (size) => Uint8Array.from({ length: size }, (_, i) => i * 7 + 1), hex = (data) => Buffer.from(data).toString('hex');
const data = bytes(40), fails = (promise) => promise.then(() => 'passes', (error) => error.name);
const line = (...values) => console.log(...values.map((value) => (typeof value === 'object' ? JSON.stringify(value) : value)));
const facts = ({ type, extractable, algorithm, usages }) => ({ type, extractable, algorithm, usages });

for (const algorithm of [{ name: 'AES-CBC', iv: bytes(16) }, { name: 'aes-ctr', counter: new Uint8Array(16).fill(255), length: 4 },
  { name: 'AES-GCM', iv: bytes(12), additionalData: bytes(3), tagLength: 96 }]) {
  const key = await subtle.importKey('raw', bytes(16), algorithm.name, true, ['encrypt', 'decrypt']);
  const sealed = await subtle.encrypt(algorithm, key, data);
  line(facts(key), hex(sealed), hex(await subtle.decrypt(algorithm, key, sealed)) === hex(data), await subtle.exportKey('jwk', key),
    await fails(subtle.decrypt(algorithm, key, sealed.slice(1))));
}
const password = await subtle.importKey('raw', data, 'PBKDF2', false, ['deriveKey']);
const wrapper = await subtle.deriveKey({ name: 'PBKDF2', salt: bytes(8), iterations: 10, hash: 'SHA-256' }, password, { name: 'AES-KW', length: 256 }, false, ['wrapKey', 'unwrapKey']);
const hmac = { name: 'HMAC', hash: 'SHA-384' }, mac = await subtle.importKey('jwk', { kty: 'oct', k: 'A'.repeat(32), alg: 'HS384' }, hmac, true, ['sign']);
for (const format of ['raw', 'jwk']) {
  const wrapped = await subtle.wrapKey(format, mac, wrapper, 'AES-KW');
  line(format === 'raw' ? hex(wrapped) : wrapped.byteLength, facts(await subtle.unwrapKey(format, wrapped, wrapper, 'AES-KW', hmac, false, ['sign'])),
    await fails(subtle.unwrapKey(format, wrapped.slice(8), wrapper, 'AES-KW', hmac, false, ['sign'])));
}
line(hex(await subtle.sign('HMAC', mac, data)) === createHmac('sha384', KeyObject.from(mac)).update(data).digest('hex'), `${mac}`,
  hex(await subtle.deriveBits({ name: 'HKDF', hash: 'SHA-1', salt: data, info: data }, await subtle.importKey('raw', data, 'HKDF', false, ['deriveBits']), 64)),
  (await subtle.generateKey({ name: 'HMAC', hash: 'SHA-512' }, false, ['verify'])).algorithm.length, structuredClone(mac) instanceof CryptoKey);
line(await Promise.all([subtle.exportKey('raw', wrapper), subtle.verify('HMAC', mac, data, data), subtle.digest('MD5', data), subtle.sign('HMAC', mac, 'text'),
  subtle.importKey('raw', bytes(5), 'AES-GCM', true, ['encrypt']), subtle.importKey('raw', data, hmac, true, ['encrypt']), subtle.importKey('raw', data, 'HMAC', true, ['sign']),
  subtle.importKey('jwk', { kty: 'oct', k: 'AAAA', alg: 'HS256' }, hmac, true, ['sign']), subtle.importKey('spki', data, 'Ed25519', true, [])].map(fails)));

const rsa = { modulusLength: 1024, publicExponent: new Uint8Array([1, 0, 1]), hash: 'SHA-256' };
for (const algorithm of [{ name: 'RSASSA-PKCS1-v1_5', ...rsa }, { name: 'RSA-PSS', saltLength: 32, ...rsa }, { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-256' }, { name: 'Ed25519' }]) {
  const { publicKey, privateKey } = await subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const copy = async (format, key) => subtle.importKey(format, await subtle.exportKey(format, key), algorithm, true, key.usages);
  const signature = await subtle.sign(algorithm, await copy('jwk', await copy('pkcs8', privateKey)), data);
  const jwk = await subtle.exportKey('jwk', publicKey);
  line(facts(privateKey), signature.byteLength, Object.keys(jwk).sort(), jwk.alg, await subtle.verify(algorithm, await copy('jwk', await copy('spki', publicKey)), signature, data),
    await subtle.verify(algorithm, publicKey, signature, bytes(3)), await fails(copy('raw', publicKey)) === 'passes');
  if (algorithm.name === 'ECDSA') line(verify('sha256', data, { key: publicKey, dsaEncoding: 'ieee-p1363' }, new Uint8Array(signature)));
}
const oaep = { name: 'RSA-OAEP', label: bytes(2), ...rsa }, pair = await subtle.generateKey(oaep, false, ['encrypt', 'decrypt']);
line(hex(await subtle.decrypt(oaep, pair.privateKey, await subtle.encrypt(oaep, pair.publicKey, data))), (await subtle.exportKey('jwk', pair.publicKey)).alg);
for (const algorithm of [{ name: 'ECDH', namedCurve: 'P-256' }, { name: 'X25519' }]) {
  const [a, b] = await Promise.all([1, 2].map(() => subtle.generateKey(algorithm, false, ['deriveBits'])));
  const agree = async (own, other) => hex(await subtle.deriveBits({ ...algorithm, public: other.publicKey }, own.privateKey, 256));
  line(facts(a.publicKey), await agree(a, b) === await agree(b, a), (await subtle.exportKey('raw', a.publicKey)).byteLength);
}
