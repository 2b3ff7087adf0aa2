const buffer = require('node:buffer');
const { inspect } = require('node:util');
const vm = require('node:vm');
const show = (call) => {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};
const bytes = Buffer.from('abcdefgh');
show(() => [bytes.subarray(2).offset - bytes.offset, bytes.parent === bytes.buffer, Buffer.concat([], 4).length]);
show(() => bytes.equals(vm.runInNewContext('new Uint8Array([97, 98, 99, 100, 101, 102, 103, 104])')));
for (const range of [[0, 2, 0, 2], ['0'], [0, 9]]) show(() => bytes.compare(bytes, ...range));
for (const needle of ['\u6362', '\u6463']) show(() => [bytes.indexOf(needle, 'utf16le'), bytes.lastIndexOf(needle, 'utf16le')]);
for (const encoding of [undefined, null]) show(() => bytes.toString(encoding, 1, 3));
for (const encoding of ['hex', 20]) show(() => Buffer.alloc(3, '61', encoding));
show(() => Buffer.alloc(3).fill(new Uint16Array([0x0201])));
for (const size of [5, 7, Infinity]) show(() => Buffer.alloc(8).writeIntLE(2 ** 39, 0, size));
show(() => bytes.readFloatLE(Infinity));
for (const value of [1n, 2n ** 64n, 'x']) show(() => Buffer.alloc(8).writeBigUInt64LE(value));
show(() => Buffer.prototype.readUint8 === Buffer.prototype.readUInt8);
show(() => inspect(Object.assign(Buffer.from('a'), { label: 'x' })));
for (const count of [-1, 2, Infinity]) show(() => (buffer.INSPECT_MAX_BYTES = count, inspect(bytes)));
const detached = new ArrayBuffer(1);
show(() => buffer.isAscii(detached));
structuredClone(detached, { transfer: [detached] });
show(() => buffer.isAscii(detached));
show(() => Buffer(1, 'utf8'));
const url = URL.createObjectURL(new Blob(['abc'], { type: 'text/plain' }));
show(() => buffer.resolveObjectURL(url).type);
URL.revokeObjectURL(url);
show(() => buffer.resolveObjectURL(url));
