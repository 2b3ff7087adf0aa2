// path.win32, as path.posix applied to what follows a drive or share.
'use strict';

const { validateString } = require('./core/errors');

const DEVICE = /^(?:[a-z]:|[\\/]{2}[^\\/]+[\\/]+[^\\/]+)/i;

/** @type {(text: string) => string} */
const backward = (text) => text.replaceAll('/', '\\');

/** The drive or share as it is spelled, and the rest with forward slashes. @type {(path: any, name?: string) => [string, string]} */
function split(path, name = 'path') {
  validateString(path, name);
  const device = DEVICE.exec(path)?.[0] ?? '';
  return [device, path.slice(device.length).replaceAll('\\', '/')];
}

/** @type {(device: string) => boolean} */
const isShare = (device) => device.length > 2;

/** @type {(device: string) => string} */
const tidy = (device) => (isShare(device) ? `\\${device.replace(/[\\/]+/g, '\\')}` : device);

/** @param {import('path').PlatformPath} posix */
function createWin32(posix) {
  /** @param {string} path */
  function normalize(path) {
    const [device, rest] = split(path);
    const tail = backward(posix.normalize(isShare(device) ? `/${rest}` : rest));
    // A relative path must not come to look as if it began with a device.
    return device === '' && !tail.startsWith('\\') && (/^[a-z]:/i.test(tail) || /:(\/|$)/.test(rest)) ? `.\\${tail}` : tidy(device) + tail;
  }

  /** @param {string[]} paths */
  function join(...paths) {
    for (const path of paths) validateString(path, 'path');
    const parts = paths.filter((path) => path !== '');
    const joined = parts.join('\\');
    // Only a first part that starts with two slashes may begin a share.
    return normalize(/^[\\/]{2}[^\\/]/.test(parts[0]) ? joined : joined.replace(/^[\\/]+/, '\\'));
  }

  /** @param {string[]} paths */
  function resolve(...paths) {
    const parts = paths.map((path, index) => split(path, `paths[${index}]`));
    const device = parts.findLast((part) => part[0] !== '')?.[0] ?? '';
    const onDevice = parts.filter((part) => part[0] === '' || part[0].toLowerCase() === device.toLowerCase());
    return tidy(device) + backward(posix.resolve(...onDevice.map(([own, rest]) => (isShare(own) ? `/${rest}` : rest))));
  }

  /** @type {(from: string, to: string) => string} */
  function relative(from, to) {
    validateString(from, 'from');
    validateString(to, 'to');
    const [left, right] = [from, to].map((path) => resolve(path).split('\\').filter(Boolean));
    const hasDevice = [from, to].some((path) => split(resolve(path))[0] !== '');
    if (hasDevice && left[0]?.toLowerCase() !== right[0]?.toLowerCase()) return resolve(to);
    let shared = 0;
    while (shared < left.length && left[shared].toLowerCase() === right[shared]?.toLowerCase()) shared++;
    return [...left.slice(shared).fill('..'), ...right.slice(shared)].join('\\');
  }

  /** @param {string} path */
  function parse(path) {
    const [device, rest] = split(path);
    const parts = posix.parse(rest);
    return { ...parts, root: path.slice(0, device.length + parts.root.length), dir: path.slice(0, device.length + parts.dir.length) };
  }

  /** @param {import('path').FormatInputPathObject} parts */
  function format(parts) {
    const base = posix.format(parts && typeof parts === 'object' ? { ...parts, dir: '', root: '' } : parts);
    const folder = parts.dir || parts.root || '';
    return folder === '' || folder === parts.root ? folder + base : `${folder}\\${base}`;
  }

  /** @param {string} path */
  function toNamespacedPath(path) {
    if (typeof path !== 'string' || path === '') return path;
    return resolve(path).replace(/^\\\\(?![?.])/, '\\\\?\\UNC\\').replace(/^(?=[a-z]:\\)/i, '\\\\?\\');
  }

  return {
    format, join, normalize, parse, relative, resolve, toNamespacedPath,
    basename: (/** @type {string} */ path, /** @type {string} */ suffix) => {
      validateString(path, 'path');
      return posix.basename(path.replace(/^[a-z]:/i, '').replaceAll('\\', '/'), suffix);
    },
    dirname: (/** @type {string} */ path) => parse(path).dir || '.',
    extname: (/** @type {string} */ path) => parse(path).ext,
    isAbsolute: (/** @type {string} */ path) => isShare(split(path)[0]) || split(path)[1].startsWith('/'),
    delimiter: ';',
    sep: '\\',
  };
}

module.exports = { createWin32 };
