// What the loaders need from the file system: files, file URLs and package.json.
'use strict';

const native = require('ijfw:native');
const { check } = require('../core/errno');
const { nodeError } = require('../core/errors');

const S_IFMT = 0o170000;
const S_IFDIR = 0o040000;
const UTF8 = 0;

/** @typedef {{folder: string, file: string, data: Record<string, any>}} Package */

/** @param {string} file */
function kindOf(file) {
  const info = file.includes('\0') ? -1 : native.stat(file);
  if (typeof info === 'number') return undefined;
  return (info[2] & S_IFMT) === S_IFDIR ? 'folder' : 'file';
}

/** @param {string} file an absolute, normal path */
function folderOf(file) {
  return file.slice(0, file.lastIndexOf('/')) || '/';
}

/**
 * A folder and those above it, nearest first. The root is the empty string.
 * @param {string} folder
 */
function ancestors(folder) {
  const list = [];
  for (let end = folder === '/' ? 0 : folder.length; end > 0; end = folder.lastIndexOf('/', end - 1)) list.push(folder.slice(0, end));
  list.push('');
  return list;
}

/** @type {(file: string) => string} */
const realPath = (file) => check(native.realpath(file), 'realpath', file);

/**
 * The text of a file, without a byte order mark.
 * @param {string} file
 */
function readText(file) {
  const fd = check(native.open(file, 0, 0), 'open', file);
  try {
    const bytes = new Uint8Array(check(native.fstat(fd), 'fstat')[4]);
    let size = 0;
    for (let count = 1; count > 0 && size < bytes.length; size += count) {
      count = check(native.read(fd, bytes.subarray(size)), 'read');
    }
    const marked = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return native.decode(bytes, UTF8, marked ? 3 : 0, size);
  } finally {
    native.close(fd);
  }
}

/** @param {string} file */
function toUrl(file) {
  return `file://${file.replace(/[^\w!$&'()*+,\-./:;=@]+/g, (text) => encodeURIComponent(text.toWellFormed()).replaceAll('~', '%7E'))}`;
}

/** @param {string} url a `file:` URL */
function fromUrl(url) {
  return decodeURIComponent(url.replace(/^file:(\/\/(localhost)?)?/, '').replace(/[?#].*/s, ''));
}

/** @type {Map<string, Package>} */
const packages = new Map();

/**
 * @param {string} folder
 * @returns {Package | undefined}
 */
function readPackage(folder) {
  const file = `${folder}/package.json`;
  if (!packages.has(file) && kindOf(file) === 'file') {
    const text = readText(file);
    try {
      packages.set(file, { folder, file, data: Object(JSON.parse(text)) });
    } catch (error) {
      throw nodeError(Error, 'ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${file}. ${/** @type {Error} */ (error).message}`);
    }
  }
  return packages.get(file);
}

/**
 * The package that a file belongs to.
 * @param {string} file
 */
function packageOf(file) {
  for (const folder of ancestors(folderOf(file))) {
    if (folder.endsWith('/node_modules')) break;
    const found = readPackage(folder);
    if (found) return found;
  }
  return undefined;
}

/**
 * How a file of code declares itself. Undefined means that its syntax decides.
 * @param {string} file
 * @returns {'module' | 'commonjs' | undefined}
 */
function declaredFormat(file) {
  const extension = file.slice(-4).toLowerCase();
  if (extension === '.mjs') return 'module';
  if (extension === '.cjs') return 'commonjs';
  const type = packageOf(file)?.data.type;
  return type === 'module' || type === 'commonjs' ? type : undefined;
}

/** @type {(file: string) => string | undefined} the extension of a file of TypeScript or JSX, in lower case */
const typedExtension = (file) => /\.(?:[cm]?ts|[jt]sx)$/i.exec(file.slice(-4))?.[0].toLowerCase();

module.exports = { ancestors, declaredFormat, folderOf, fromUrl, kindOf, packageOf, readPackage, readText, realPath, toUrl, typedExtension };
