const crypto = require('crypto');
const { Readable } = require('stream');
const { buffer, text } = require('stream/consumers');
const bytes = (size, seed = 1) => Buffer.from(Array.from({ length: size }, (_, i) => i * 7 + seed));
const short = (data) => `${data.length}:${crypto.hash('md5', data).slice(0, 12)}`;
const attempt = (f) => { try { return f(); } catch (error) { return `${error.code} ${error.message}`; } };

function inPieces(cipher, data) {
  const out = [0, 1, 15, 16, 17, 33, 48, 70000].map((at, i, cuts) => cipher.update(data.subarray(at, cuts[i + 1])));
  return [Buffer.concat([...out, cipher.final()]), out.map((piece) => piece.length).join()];
}
const plain = Buffer.alloc(140_005, 'stock level');
for (const [name, iv] of [['aes-128-ecb', null], ['aes-192-cbc', bytes(16)], ['aes-256-cfb', bytes(16)], ['aes-128-ofb', bytes(16)],
  ['aes-256-ctr', Buffer.alloc(16, 255)], ['aes-128-gcm', bytes(12)], ['aes-256-gcm', bytes(16)], ['AES-192-GCM', bytes(1)]]) {
  const info = crypto.getCipherInfo(name), key = bytes(info.keyLength);
  const seal = crypto.createCipheriv(name, key, iv), open = crypto.createDecipheriv(name, crypto.createSecretKey(key), iv);
  if (info.mode === 'gcm') for (const side of [seal, open]) side.setAAD(bytes(5)).setAAD(bytes(20));
  const [sealed, sizes] = inPieces(seal, plain);
  if (info.mode === 'gcm') console.log(open.setAuthTag(seal.getAuthTag()) && seal.getAuthTag().toString('hex'));
  const [opened, openedSizes] = inPieces(open, sealed);
  console.log(JSON.stringify(info), short(sealed), sizes, openedSizes, opened.equals(plain));
}

const key = bytes(32), iv = bytes(16);
const wrapped = crypto.createCipheriv('aes256-wrap', key, bytes(8)).update(iv);
console.log(wrapped, crypto.createDecipheriv('id-aes256-wrap', key, bytes(8)).update(wrapped), crypto.getCipherInfo('aes128-wrap'));
const cbc = (make, secret = key) => crypto[make]('aes-256-cbc', secret, iv);
const seal = cbc('createCipheriv'), sealed = seal.update('héllo wörld, twice €€', 'utf8', 'base64') + seal.final('base64');
const finish = (cipher, data = '') => cipher.update(data, 'base64', 'utf8') + cipher.final('utf8');
console.log(sealed, finish(cbc('createDecipheriv'), sealed));
for (const f of [
  () => finish(cbc('createDecipheriv', bytes(32, 2)), sealed), () => finish(cbc('createDecipheriv'), 'AAAA'),
  () => finish(cbc('createCipheriv').setAutoPadding(false), 'AAAA'), () => JSON.stringify(finish(cbc('createDecipheriv').setAutoPadding(false), sealed)),
  () => cbc('createCipheriv', bytes(31)), () => crypto.createCipheriv('aes-256-cbc', key, bytes(3)), () => crypto.createCipheriv('rot13', key, iv),
  () => seal.final(), () => seal.update('a'), () => seal.getAuthTag(), () => cbc('createCipheriv').update(1),
  () => finish(crypto.createDecipheriv('aes-256-gcm', key, iv).setAuthTag(bytes(16)), sealed), () => finish(crypto.createDecipheriv('aes-256-gcm', key, iv)),
  () => crypto.createDecipheriv('aes-256-gcm', key, iv, { authTagLength: 16 }).setAuthTag(bytes(4)),
  () => { const c = crypto.createCipheriv('aes-256-gcm', key, iv, { authTagLength: 12 }); c.final(); return c.getAuthTag(); },
]) console.log(attempt(f));

text(Readable.from(['a', 'b'.repeat(40)]).pipe(cbc('createCipheriv')).pipe(cbc('createDecipheriv'))).then(console.log)
  .then(() => buffer(Readable.from(['short']).pipe(cbc('createDecipheriv')))).catch((error) => console.log(error.code));
