import crypto from 'node:crypto';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';

const fails = (f) => { try { f(); console.log('no error'); } catch (e) { console.log(e.name, e.code, e.code && e.message); } };
for (const name of ['md5', 'SHA1', 'sha-256', 'RSA-SHA384', 'sha512-256', 'sha3-224', 'shake128', 'blake2b512', 'blake2s256', 'ripemd160']) {
  const h = crypto.createHash(name).update('é\ud800').update('00ff', 'hex');
  console.log(name, h.copy().update(new Uint16Array(999)).digest('base64url'), h.digest('hex'), crypto.hash(name, 'x'));
}
console.log(crypto.createHash('shake256', { outputLength: 5 }).digest());
for (const key of ['', 'k'.repeat(200), crypto.createSecretKey('aa', 'hex')]) {
  console.log(crypto.createHmac('sha512', key).update('a').update('b').digest('base64'), crypto.createHmac('md5', key).digest('hex'));
}
const sink = crypto.createHash('sha1');
await pipeline(Readable.from(['a', 'b']), sink);
console.log(sink.digest('hex'));
console.log(await Readable.from(['a']).pipe(crypto.createHash('md5').setEncoding('hex')).toArray());
const ended = crypto.createHash('md5');
ended.end('a');
console.log(ended.read());
console.log(await promisify(crypto.pbkdf2)('p', 's', 100, 40, 'sha1'), await promisify(crypto.scrypt)('p', 's', 9, { N: 64 }));
console.log(Buffer.from(crypto.hkdfSync('sha256', 'k', '', 'i', 42)).toString('hex'));
console.log(Buffer.from(await globalThis.crypto.subtle.digest('SHA-256', Buffer.from('a'))).toString('hex'));
console.log(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(crypto.randomUUID()), crypto.randomInt(4, 5));
console.log(crypto.randomBytes(70000).length, crypto.randomFillSync(Buffer.alloc(9), 4).subarray(0, 4), crypto.timingSafeEqual(Buffer.from('a'), Buffer.from('b')));
fails(() => sink.update('x'));
fails(() => crypto.createHash('nope'));
fails(() => crypto.createHash('md5').update(5));
fails(() => crypto.pbkdf2Sync('p', 's', 0, 1, 'sha1'));
fails(() => crypto.pbkdf2Sync('p', 's', 1, 1, 'nope'));
fails(() => crypto.randomInt(3, 3));
fails(() => crypto.timingSafeEqual(Buffer.alloc(1), Buffer.alloc(2)));
