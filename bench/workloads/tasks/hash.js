// SHA-256 of a 100 MB file.
const crypto = require('crypto');
const fs = require('fs');

const digest = crypto.createHash('sha256');
fs.createReadStream('large.log', { highWaterMark: 1 << 20 })
  .on('data', (chunk) => digest.update(chunk))
  .on('end', () => console.log(digest.digest('hex')));
