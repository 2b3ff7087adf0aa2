const v8 = require('v8');
const cycle = { name: 'é€', 7: 1 };
cycle.self = cycle;
const error = Object.assign(new RangeError('bad', { cause: 1 }), { stack: 'RangeError: bad' });
const values = [undefined, null, true, 0, -0, -5, 2 ** 31, 1.5, 'é', '€', 'x'.repeat(200), 0n, -(2n ** 70n), [1, 'a'], [1, , 3], Object.assign([1], { a: 2 }),
  cycle, new Date(5), /a/dgiy, new Map([[[1], [2]]]), new Set('ab'), Object(1), Object('s'), Object(false), Object(2n), error,
  Buffer.from('hi'), new Float64Array([1]), new Uint8Array([1, 2]).buffer, JSON.parse('{"__proto__": 1}')];
for (const value of values) {
  const bytes = v8.serialize(value);
  console.log(bytes.toString('hex', 0, 60), v8.deserialize(bytes));
}
const writer = new v8.Serializer(), { buffer } = new Uint8Array([1, 2, 3, 4]);
writer.writeHeader();
writer.writeUint64(1, 2);
writer.writeValue([new Uint16Array(buffer, 2), new Uint8Array(buffer)]);
const reader = new v8.Deserializer(writer.releaseBuffer());
console.log(reader.readHeader(), reader.readUint64(), reader.readValue(), reader.buffer.toString('hex'));
for (const f of [() => v8.serialize(Symbol('s')), () => v8.serialize(new WeakMap()), () => v8.deserialize(Buffer.from('ff0f41ff7f', 'hex')),
  () => v8.deserialize(Buffer.from('zz'))]) try { f(); } catch ({ message }) { console.log(message); }
