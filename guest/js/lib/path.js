// The `path` module: the usual cases, then the npm package, with today's errors and additions.
'use strict';

const native = require('ijfw:native');
const { invalidType, validateString } = require('./core/errors');
const { createWin32 } = require('./path-win32');
const process = require('./process/object');

const base = require('ijfw:packages')['path-browserify']();
/** @type {import("path").PlatformPath & Record<string, any>} */
const path = { ...base };

/** @type {Record<string, (index: number) => string>} */
const ARGUMENT_NAMES = {
  resolve: (index) => `paths[${index}]`,
  relative: (index) => (index === 0 ? 'from' : 'to'),
};

for (const name of ['resolve', 'join', 'relative']) {
  path[name] = (/** @type {unknown[]} */ ...parts) => {
    for (let i = 0; i < parts.length; i++) {
      if (typeof parts[i] !== 'string') validateString(parts[i], ARGUMENT_NAMES[name]?.(i) ?? 'path');
    }
    return base[name](...parts);
  };
}

for (const name of ['normalize', 'isAbsolute', 'dirname', 'basename', 'extname', 'parse']) {
  path[name] = (/** @type {unknown} */ file, /** @type {unknown} */ suffix) => {
    if (name === 'basename' && suffix !== undefined) validateString(suffix, 'suffix');
    validateString(file, 'path');
    return base[name](file, suffix);
  };
}

const general = { ...path };

/** Where the last name starts, or -1 for a path that is not a string or ends in no name. @type {(file: unknown) => number} */
function nameStart(file) {
  if (typeof file !== 'string') return -1;
  const start = file.lastIndexOf('/') + 1;
  return start < file.length ? start : -1;
}

Object.assign(path, /** @satisfies {Partial<import("path").PlatformPath>} */ ({
  join: (...parts) => native.joinPath(parts) ?? general.join(...parts),
  normalize: (file) => native.joinPath([file]) ?? general.normalize(file),
  isAbsolute: (file) => (typeof file === 'string' ? file[0] === '/' : general.isAbsolute(file)),
  resolve: (...parts) => {
    let root = -1;
    for (let i = 0; i < parts.length; i++) {
      if (typeof parts[i] !== 'string') return general.resolve(...parts);
      if (parts[i][0] === '/') root = i;
    }
    const joined = native.joinPath(root < 0 ? [process.cwd(), ...parts] : parts.slice(root));
    if (joined?.[0] !== '/') return general.resolve(...parts);
    return joined.length > 1 && joined.endsWith('/') ? joined.slice(0, -1) : joined;
  },
  relative: (from, to) => {
    if (typeof from !== 'string' || typeof to !== 'string') return general.relative(from, to);
    const left = resolve(from).split('/');
    const right = resolve(to).split('/');
    if (left[0] || right[0] || !left[1] || !right[1]) return general.relative(from, to);
    let shared = 1;
    while (shared < left.length && left[shared] === right[shared]) shared++;
    const up = '../'.repeat(left.length - shared);
    return shared === right.length ? up.slice(0, -1) : up + right.slice(shared).join('/');
  },
  dirname: (file) => {
    const start = nameStart(file);
    return start > 2 ? file.slice(0, start - 1) : general.dirname(file);
  },
  basename: (file, suffix) => {
    const start = nameStart(file);
    if (start < 0) return general.basename(file, suffix);
    if (suffix === undefined) return file.slice(start);
    const stripped = typeof suffix === 'string' && suffix.length < file.length - start && file.endsWith(suffix);
    return stripped ? file.slice(start, file.length - suffix.length) : general.basename(file, suffix);
  },
  extname: (file) => {
    const start = nameStart(file);
    if (start < 0 || file[start] === '.') return general.extname(file);
    const dot = file.lastIndexOf('.');
    return dot > start ? file.slice(dot) : '';
  },
  parse: (file) => {
    const start = nameStart(file);
    if (start < 0 || file[start] === '.') return general.parse(file);
    const dot = file.lastIndexOf('.');
    const end = dot > start ? dot : file.length;
    const dir = file.slice(0, start > 1 ? start - 1 : start);
    return { root: file[0] === '/' ? '/' : '', dir, base: file.slice(start), ext: file.slice(end), name: file.slice(start, end) };
  },
}));
const { resolve } = path;

path.format = (/** @type {import('path').FormatInputPathObject} */ parts) => {
  if (typeof parts !== 'object' || parts === null) throw invalidType('pathObject', 'of type object', parts);
  return base.format(parts.ext && !parts.ext.startsWith('.') ? { ...parts, ext: `.${parts.ext}` } : parts);
};
path.toNamespacedPath = (/** @type {string} */ file) => file;
const win32 = createWin32(path);

/** @type {(platform: string) => (file: string, pattern: string) => boolean} */
const globbing = (platform) => function matchesGlob(file, pattern) {
  validateString(file, 'path');
  validateString(pattern, 'pattern');
  const options = { platform, nocomment: true, nonegate: true, optimizationLevel: 2, windowsPathsNoEscape: true };
  return require('ijfw:packages').minimatch().minimatch(file, pattern, options);
};

for (const [platform, flavour] of Object.entries({ posix: path, win32 })) {
  Object.assign(flavour, { matchesGlob: globbing(platform), posix: path, win32, _makeLong: flavour.toNamespacedPath });
}

module.exports = path;
