// The `path` module: the npm package, with today's errors and additions.
'use strict';

const { invalidType, validateString } = require('./core/errors');
const { createWin32 } = require('./path-win32');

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
