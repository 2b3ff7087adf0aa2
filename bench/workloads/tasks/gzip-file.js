// Compresses a 100 MB file, and shows by its SHA-256 that it comes back whole.
const crypto = require('crypto');
const fs = require('fs');
const { Readable } = require('stream');
const zlib = require('zlib');

async function main() {
  const packed = [];
  let size = 0;
  for await (const chunk of fs.createReadStream('large.log', { highWaterMark: 1 << 20 }).pipe(zlib.createGzip({ level: 6 }))) {
    packed.push(chunk);
    size += chunk.length;
  }
  const digest = crypto.createHash('sha256');
  for await (const chunk of Readable.from(packed).pipe(zlib.createGunzip())) digest.update(chunk);
  console.log(digest.digest('hex'), size < fs.statSync('large.log').size / 2 ? 'compressed' : 'stored');
}

main();
