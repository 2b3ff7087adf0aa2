// The `stream/consumers` module.
'use strict';

const { Buffer } = require('../buffer/index');
const { invalidState } = require('../core/errors');

/** @typedef {AsyncIterable<any>} Source */

/** @type {any} */
const scope = globalThis;

/** @param {Source} stream */
async function collect(stream) {
  if (Reflect.get(stream, 'locked') === true) throw invalidState('ReadableStream is locked', TypeError);
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return chunks;
}

/** @param {any} chunk */
function toBytes(chunk) {
  if (ArrayBuffer.isView(chunk)) return Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
  return Buffer.from(chunk instanceof ArrayBuffer ? chunk : `${chunk}`);
}

/** @param {Source} stream */
async function buffer(stream) {
  return Buffer.concat((await collect(stream)).map(toBytes));
}

/** @param {Source} stream */
async function arrayBuffer(stream) {
  return (await buffer(stream)).buffer;
}

/** @param {Source} stream */
async function blob(stream) {
  return new scope.Blob(await collect(stream));
}

/** @param {Source} stream */
async function text(stream) {
  const decoder = new scope.TextDecoder();
  const parts = (await collect(stream)).map((chunk) => (typeof chunk === 'string' ? chunk : decoder.decode(chunk, { stream: true })));
  return parts.join('') + decoder.decode();
}

/** @param {Source} stream */
async function json(stream) {
  return JSON.parse(await text(stream));
}

module.exports = { arrayBuffer, blob, buffer, json, text };
