import { once } from 'node:events';
import { Readable } from 'node:stream';
import { buffer, text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import zlib from 'node:zlib';

const fails = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.errno, e.message); } };
const data = Array.from({ length: 30000 }, (_, i) => `line ${i * i}\n`).join('');
for (const [pack, unpack] of [['Gzip', 'Gunzip'], ['Deflate', 'Unzip'], ['DeflateRaw', 'InflateRaw'], ['BrotliCompress', 'BrotliDecompress']]) {
  const lower = (name) => name[0].toLowerCase() + name.slice(1);
  const packed = await buffer(Readable.from([data, data]).pipe(zlib[`create${pack}`]()));
  console.log(pack, zlib[`${lower(unpack)}Sync`](packed).toString() === data + data,
    await text(Readable.from([packed.subarray(0, 5), packed.subarray(5)]).pipe(zlib[`create${unpack}`]())) === data + data,
    (await promisify(zlib[lower(unpack)])(zlib[`${lower(pack)}Sync`](''))).length);
  fails(() => zlib[`${lower(unpack)}Sync`](packed.subarray(0, 500)));
  fails(() => zlib[`${lower(unpack)}Sync`](packed, { maxOutputLength: 100 }));
}
const gz = zlib.gzipSync('ab');
console.log(gz.subarray(0, 10), gz.subarray(-8), [0, 1, 6, 9].map((level) => zlib.deflateSync('a', { level }).toString('hex', 0, 2)));
fails(() => zlib.gunzipSync(Buffer.concat([gz, gz, Buffer.alloc(3)])));
fails(() => zlib.gunzipSync(Buffer.concat([gz, Buffer.from('junk')])));
fails(() => zlib.gunzipSync(Buffer.concat([gz.subarray(0, -8), Buffer.alloc(8)])));
fails(() => zlib.gunzipSync('plain text'));
fails(() => zlib.gunzipSync(''));
fails(() => zlib.inflateSync(gz));
fails(() => zlib.gzipSync('a', { level: 10 }));
fails(() => zlib.gzipSync({}));
fails(() => zlib.gunzipSync(zlib.gzipSync(data).subarray(0, 900), { finishFlush: zlib.constants.Z_SYNC_FLUSH }).toString('utf8', 0, 20));
const dictionary = Buffer.from('hello world');
const primed = zlib.deflateSync('hello world!', { dictionary });
for (const options of [{ dictionary }, {}, { dictionary: gz }]) fails(() => zlib.inflateSync(primed, options).toString());
console.log(zlib.inflateSync(Buffer.concat([zlib.deflateSync('a'), gz]), { info: true }).engine.bytesWritten === zlib.deflateSync('a').length);
const live = zlib.createGzip();
live.write('first');
live.flush();
console.log(`${await once(live.pipe(zlib.createGunzip()), 'data')}`, live.bytesWritten);
console.log((await once(zlib.createGunzip().end('not gzip'), 'error'))[0].code, zlib.crc32('é', zlib.crc32('b')), zlib.crc32('a', 2 ** 32 - 1));
console.log(await text(Readable.toWeb(Readable.from([gz])).pipeThrough(new DecompressionStream('gzip')).pipeThrough(new TextDecoderStream())));
