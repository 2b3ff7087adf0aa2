const show = (task) => {
  try {
    console.log(task());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};
const samples = [[0xef, 0xbb, 0xbf, 0x41, 0xf0, 0x9f, 0x98, 0x80], [0xff, 0xfe, 0x3d, 0xd8, 0, 0xde, 0x41], [0x80, 0x93, 0xe2, 0x82]];
function decodeBoth(label, sample) {
  const decoder = new TextDecoder(label);
  const pieces = () => sample.map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join('') + decoder.decode();
  show(() => [decoder.encoding, escape(decoder.decode(Uint8Array.from(sample))), escape(pieces())].join(' '));
}
for (const label of ['utf8', 'utf-16', 'utf-16be', 'latin1', 'koi8-r']) for (const sample of samples) decodeBoth(label, sample);
for (const label of ['sjis', 'gbk', 'euc-kr', 'big5']) decodeBoth(label, [0x41, 0xb0, 0xa1]);
show(() => new TextDecoder('nope'));
show(() => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(0xff)));
show(() => new TextDecoder().decode('text'));
show(() => [new TextDecoder(), new TextEncoder(), new TextEncoder().encodeInto('a😀é', new Uint8Array(6)), btoa('é'), atob(' 6Q ')]);
for (const text of ['a', '*', 'YQ=']) show(() => atob(text));
show(() => btoa('€'));
const loop = { d: new Date(0), r: /a/g, m: new Map([[1, new Set([2n])]]), b: Buffer.alloc(1), s: [1, , 2], p: new (class P { x = 1; })() };
loop.self = loop;
for (const value of [loop, () => 1, Symbol('s'), new WeakMap(), Promise.resolve(), new Blob(['a'])]) show(() => structuredClone(value));
show(() => { const e = structuredClone(Object.assign(new RangeError('m', { cause: 1 }), { code: 1 })); return [e.name, e.message, e.cause, e.code]; });
show(() => { const b = new ArrayBuffer(2); return [structuredClone(b, { transfer: [b] }), b.byteLength]; });
const target = new EventTarget();
target.addEventListener('x', (event) => { console.log(event.detail, event.target); event.preventDefault(); }, { once: true });
for (const detail of [1, 2]) console.log(target.dispatchEvent(new CustomEvent('x', { detail, cancelable: true })));
const controller = new AbortController();
const any = AbortSignal.any([controller.signal]);
any.onabort = (event) => console.log(event.type, any, require('events').getEventListeners(any, 'abort').length);
controller.abort();
show(() => any.throwIfAborted());
const timeout = AbortSignal.timeout(1);
setTimeout(async () => {
  console.log(timeout.reason.stack.split('\n')[0], timeout.reason instanceof Error);
  const file = new File(['aé', Uint8Array.of(98)], 'f', { type: 'A/B', lastModified: 1 });
  console.log(file, await file.slice(1, -1).text());
  for await (const text of file.stream().pipeThrough(new TextDecoderStream())) if (text.startsWith('a')) console.log('streamed');
}, 20);
