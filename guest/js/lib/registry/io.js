// Files, bytes, events and streams.
'use strict';

/** @type {Record<string, () => unknown>} */
const builtins = {
  '_stream_duplex': () => require('../stream/index').Duplex,
  '_stream_passthrough': () => require('../stream/index').PassThrough,
  '_stream_readable': () => require('../stream/index').Readable,
  '_stream_transform': () => require('../stream/index').Transform,
  '_stream_writable': () => require('../stream/index').Writable,
  'buffer': () => {
    const { globals: web } = require('./web');
    const shared = ['Blob', 'File', 'atob', 'btoa'].filter((name) => name in web).map((name) => [name, web[name]()]);
    return Object.assign(require('../buffer/index'), Object.fromEntries(shared));
  },
  'events': () => require('../events'),
  'fs': () => require('../fs/index'),
  'fs/promises': () => require('../fs/promises'),
  'path': () => require('../path'),
  'path/posix': () => require('../path'),
  'path/win32': () => require('../path').win32,
  'readline': () => require('../readline/index'),
  'readline/promises': () => require('../readline/promises'),
  'stream': () => require('../stream/index'),
  'stream/consumers': () => require('../stream/consumers'),
  'stream/promises': () => require('../stream/index').promises,
  'stream/web': () => {
    // Loaded here so that they are in the image: `stream` asks for them only when called.
    require('../stream/adapters');
    return require('../stream/web');
  },
  'string_decoder': () => require('../stream/decoder'),
};

/** @type {Record<string, () => unknown>} */
const globals = {
  Buffer: () => require('../buffer/index').Buffer,
};

const WEB_STREAMS = `ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream
  ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream TransformStream
  TransformStreamDefaultController WritableStream WritableStreamDefaultController WritableStreamDefaultWriter`;

for (const name of WEB_STREAMS.split(/\s+/)) globals[name] = () => require('../stream/web')[name];

module.exports = { builtins, globals };
