// FormData, and its multipart form.
'use strict';

const { Buffer } = require('../buffer/index');
const { Blob, File, contentOf } = require('../web/blob');
const { toUSVString } = require('../web/interface');
const { defineCollection, needArguments } = require('./headers');

/** @typedef {[name: string, value: any]} Entry */

/** @type {(method: string, args: any[]) => Entry} */
function toEntry(method, args) {
  needArguments(args.length, 2, `FormData.${method}`);
  const [name, value, filename] = args;
  if (!(value instanceof Blob)) {
    if (args.length > 2) throw new TypeError(`Failed to execute '${method}' on 'FormData': parameter 2 is not of type 'Blob'`);
    return [toUSVString(name), toUSVString(value)];
  }
  if (value instanceof File && filename === undefined) return [toUSVString(name), value];
  const options = { type: value.type, lastModified: Reflect.get(value, 'lastModified') };
  return [toUSVString(name), new File([value], filename === undefined ? 'blob' : filename, options)];
}

class FormData {
  /** @type {Entry[]} */
  #entries = [];

  /** @param {unknown} [form] */
  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError('FormData constructor: Argument 1 could not be converted to: undefined.');
  }

  /**
   * @param {string} method
   * @param {unknown[]} args
   * @returns {(entry: Entry) => boolean}
   */
  #named(method, args) {
    needArguments(args.length, 1, `FormData.${method}`);
    const name = toUSVString(args[0]);
    return (entry) => entry[0] === name;
  }

  /** @param {unknown[]} args */
  append(...args) { this.#entries.push(toEntry('append', args)); }

  /** @param {unknown[]} args */
  delete(...args) {
    const matches = this.#named('delete', args);
    this.#entries = this.#entries.filter((entry) => !matches(entry));
  }

  /** @param {unknown[]} args */
  get(...args) { return this.#entries.find(this.#named('get', args))?.[1] ?? null; }

  /** @param {unknown[]} args */
  getAll(...args) { return this.#entries.filter(this.#named('getAll', args)).map((entry) => entry[1]); }

  /** @param {unknown[]} args */
  has(...args) { return this.#entries.some(this.#named('has', args)); }

  /** @param {unknown[]} args */
  set(...args) {
    const entry = toEntry('set', args);
    const first = this.#entries.findIndex(([name]) => name === entry[0]);
    this.#entries = this.#entries.filter(([name]) => name !== entry[0]);
    this.#entries.splice(first < 0 ? this.#entries.length : first, 0, entry);
  }

  static {
    defineCollection(this, (/** @type {FormData} */ self) => self.#entries, (/** @type {FormData} */ self) => {
      /** @type {Map<string, unknown[]>} */
      const groups = new Map(self.#entries.map(([name]) => [name, []]));
      for (const [name, value] of self.#entries) groups.get(name)?.push(value);
      return { __proto__: null, ...Object.fromEntries([...groups].map(([name, values]) => [name, values.length > 1 ? values : values[0]])) };
    });
  }
}

/** @type {(text: string) => string} */
const withCRLF = (text) => text.replace(/\r?\n|\r/g, '\r\n');
/** @type {(text: string) => string} */
const quoted = (text) => `"${text.replace(/[\r\n"]/g, encodeURIComponent)}"`;

/** @type {(form: Iterable<Entry>) => [bytes: Uint8Array, type: string]} */
function encodeMultipart(form) {
  const boundary = `----formdata-undici-0${String(Math.floor(Math.random() * 1e11)).padStart(11, '0')}`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCRLF(name))}`;
    if (typeof value === 'string') return [`${head}\r\n\r\n${withCRLF(value)}\r\n`];
    const filename = value.name ? `; filename=${quoted(value.name)}` : '';
    return [`${head}${filename}\r\nContent-Type: ${value.type || 'application/octet-stream'}\r\n\r\n`, value, '\r\n'];
  });
  return [contentOf(new Blob([...parts, `--${boundary}--\r\n`])), `multipart/form-data; boundary=${boundary}`];
}

/** Returns a parameter of a header's value. @type {(header: string, name: string) => string | undefined} */
function parameter(header, name) {
  for (const [, key, inQuotes, bare] of header.matchAll(/;\s*([\w*-]+)=(?:"([^"]*)"|([^;\s]*))/g)) {
    if (key.toLowerCase() === name) return inQuotes?.replace(/%0A|%0D|%22/gi, decodeURIComponent) ?? bare;
  }
  return undefined;
}

/** @type {(bytes: Uint8Array, type: string) => FormData} */
function decodeMultipart(bytes, type) {
  const failure = () => new TypeError('Failed to parse body as FormData.');
  const [form, boundary] = [new FormData(), parameter(type, 'boundary')];
  /** @type {any} */
  const data = Buffer.concat([Buffer.from('\r\n'), bytes]);
  const delimiter = Buffer.from(`\r\n--${boundary}`);
  for (let at = boundary ? data.indexOf(delimiter) : -1; at >= 0;) {
    const start = at + delimiter.length;
    if (data.toString('latin1', start, start + 2) === '--') return form;
    const split = data.indexOf('\r\n\r\n', start);
    at = split < 0 ? -1 : data.indexOf(delimiter, split + 2);
    if (at < 0) break;
    const head = data.toString('utf8', start, split);
    const header = (/** @type {string} */ name) => new RegExp(`\r\n${name}:([^\r]*)`, 'i').exec(head)?.[1].trim();
    const disposition = header('content-disposition') ?? '';
    const [name, extended] = [parameter(disposition, 'name'), parameter(disposition, 'filename*')];
    const filename = extended ? decodeURIComponent(extended.replace(/^[^']*'[^']*'/, '')) : parameter(disposition, 'filename');
    if (name === undefined) break;
    let content = data.subarray(split + 4, at);
    if (header('content-transfer-encoding') === 'base64') content = Buffer.from(content.toString(), 'base64');
    form.append(name, filename === undefined ? content.toString() : new File([content], filename, { type: header('content-type') ?? 'text/plain' }));
  }
  throw failure();
}

module.exports = { FormData, decodeMultipart, encodeMultipart };
