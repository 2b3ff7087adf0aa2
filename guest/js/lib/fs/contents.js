// The synchronous calls on a file's whole contents.
'use strict';

const native = require('ijfw:native');
const { UTF8, encodingNumber } = require('../buffer/encodings');
const { Buffer } = require('../buffer/index');
const { check } = require('../core/errno');
const { nodeError } = require('../core/errors');
const { toData, toFd, toFlags, toLength, toModeBits, toOptions, toPath, wantsFlush, warnOnce } = require('./arguments');
const { COPYFILE_EXCL, O_RDONLY } = require('./constants');
const { ftruncateSync, openSync } = require('./descriptors');

const CHUNK_SIZE = 64 * 1024;
const MAX_FILE_SIZE = 2 ** 31 - 1;

/** @type {<T>(file: unknown, flags: unknown, mode: unknown, use: (fd: number) => T) => T} */
function withFile(file, flags, mode, use) {
  if (typeof file === 'number' && (file | 0) === file) return use(toFd(file));
  const fd = openSync(file, flags, mode);
  try {
    return use(fd);
  } finally {
    native.close(fd);
  }
}

/** @param {number} fd */
function readToEnd(fd) {
  const [, , , , size] = check(native.fstat(fd), 'fstat');
  if (size > MAX_FILE_SIZE) throw nodeError(RangeError, 'ERR_FS_FILE_TOO_LARGE', `File size (${size}) is greater than 2 GiB`);
  let bytes = Buffer.alloc(size || CHUNK_SIZE);
  let done = 0;
  while (size === 0 || done < size) {
    if (done === bytes.length) bytes = Buffer.concat([bytes], done * 2);
    const count = check(native.read(fd, bytes.subarray(done)), 'read');
    if (count === 0) break;
    done += count;
  }
  return done === bytes.length ? bytes : Buffer.concat([bytes], done);
}

/** @type {(fd: number) => string} */
const readText = (fd) => check(native.readText(fd), 'read') ?? native.decode(readToEnd(fd), UTF8);

/** @type {(file: unknown, options?: unknown) => any} */
function readFileSync(file, options) {
  const { encoding, flag } = toOptions(options);
  if (encoding === 'utf8' || encoding === 'utf-8') return withFile(file, flag ?? O_RDONLY, undefined, readText);
  const bytes = withFile(file, flag ?? O_RDONLY, undefined, readToEnd);
  return encoding ? native.decode(bytes, encodingNumber(encoding)) : bytes;
}

/** @type {(defaultFlag: string) => (file: unknown, data: unknown, options?: unknown) => void} */
const writer = (defaultFlag) => (file, data, options) => {
  const settings = toOptions(options);
  const { encoding, flag, mode } = settings;
  const flush = wantsFlush(settings);
  const contents = toData(data, encoding, 'data');
  withFile(file, flag || defaultFlag, mode, (fd) => {
    check(native.write(fd, contents), 'write');
    if (flush) require('./index').fsyncSync(fd);
  });
};

/** @type {(file: unknown, length?: number) => void} */
function truncateSync(file, length) {
  if (typeof file === 'number') {
    warnOnce('Using fs.truncate with a file descriptor is deprecated. Please use fs.ftruncate with a file descriptor instead.', 'DEP0081');
  }
  const size = toLength(length);
  withFile(file, 'r+', undefined, (fd) => ftruncateSync(fd, size));
}

/** @type {(source: unknown, destination: unknown, flags?: number) => void} */
function copyFileSync(source, destination, flags) {
  const from = toPath(source, 'src');
  const to = toPath(destination, 'dest');
  /** @type {<T>(result: T | number) => T} */
  const checked = (result) => check(result, 'copyfile', from, to);
  const exclusive = (toModeBits(flags) & COPYFILE_EXCL) !== 0;
  const [device, inode, mode] = checked(native.stat(from));
  const existing = native.stat(to);
  if (!exclusive && typeof existing !== 'number' && existing[0] === device && existing[1] === inode) return;
  const chunk = new Uint8Array(CHUNK_SIZE);
  const input = checked(native.open(from, O_RDONLY, 0));
  let output = -1;
  try {
    // Reading first leaves the destination alone when the source is a folder.
    let count = checked(native.read(input, chunk));
    output = checked(native.open(to, toFlags(exclusive ? 'wx' : 'w'), mode));
    for (; count > 0; count = checked(native.read(input, chunk))) checked(native.write(output, chunk.subarray(0, count)));
    native.fchmod(output, mode);
  } finally {
    native.close(input);
    if (output >= 0) native.close(output);
  }
}

module.exports = { appendFileSync: writer('a'), copyFileSync, readFileSync, truncateSync, writeFileSync: writer('w') };
