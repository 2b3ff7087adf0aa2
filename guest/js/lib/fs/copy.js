// fs.cp.
'use strict';

const { nodeError, validateBoolean, validateFunction, validateObject } = require('../core/errors');
const { dirname, join, resolve } = require('../path');
const { toModeBits, toPath } = require('./arguments');
const { copyFileSync } = require('./contents');
const { promised } = require('./deferred');
const { mkdirSync, refusal } = require('./folders');
const { readdirSync } = require('./listing');
const { chmodSync, lstatSync, readlinkSync, statSync, symlinkSync, unlinkSync, utimesSync } = require('./paths');

/** @typedef {import('fs').CopyOptions} Options */

/** @type {(from: string, to: string, source: any, target: any, options: Options) => void} */
function checkPair(from, to, source, target, options) {
  if (target?.ino === source.ino && target.dev === source.dev) {
    throw refusal('ERR_FS_CP_EINVAL', 'cp', 'EINVAL', 'src and dest cannot be the same', to);
  }
  if (!source.isDirectory()) {
    if (!target?.isDirectory()) return;
    throw refusal('ERR_FS_CP_NON_DIR_TO_DIR', 'cp', 'ENOTDIR', `cannot overwrite directory ${to} with non-directory ${from}`, to);
  }
  if (target && !target.isDirectory()) {
    throw refusal('ERR_FS_CP_DIR_TO_NON_DIR', 'cp', 'EISDIR', `cannot overwrite non-directory ${to} with directory ${from}`, to);
  }
  if (`${resolve(to)}/`.startsWith(`${resolve(from)}/`)) {
    throw refusal('ERR_FS_CP_EINVAL', 'cp', 'EINVAL', `cannot copy ${from} to a subdirectory of self ${to}`, to);
  }
  if (!options.recursive) throw refusal('ERR_FS_EISDIR', 'cp', 'EISDIR', `${from} is a directory (not copied)`, from);
}

/** Makes way for a link with this text, unless one of the two leads into the other. @type {(link: string, text: string) => void} */
function removeLink(link, text) {
  const [old, next] = [readlinkSync(link), text].map((path) => resolve(dirname(link), path));
  if (`${old}/`.startsWith(`${next}/`)) throw refusal('ERR_FS_CP_EINVAL', 'cp', 'EINVAL', `cannot copy ${next} to a subdirectory of self ${old}`, link);
  if (next.startsWith(`${old}/`)) throw refusal('ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY', 'cp', 'EINVAL', `cannot overwrite ${old} with ${next}`, link);
  unlinkSync(link);
}

/**
 * Yields each answer of the filter, which may be a promise, and is sent it back settled.
 * @type {(from: string, to: string, options: Options) => Generator<unknown, void, unknown>}
 */
function* copy(from, to, options) {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? statSync : lstatSync;
  const source = stat(from);
  const target = stat(to, { throwIfNoEntry: false });
  checkPair(from, to, source, target, options);
  if (source.isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) yield* copy(join(from, name), join(to, name), options);
    if (!target) chmodSync(to, source.mode);
    return;
  }
  if (target && options.force === false) {
    if (options.errorOnExist) throw refusal('ERR_FS_CP_EEXIST', 'cp', 'EEXIST', `${to} already exists`, to);
    return;
  }
  mkdirSync(dirname(to), { recursive: true });
  if (source.isSymbolicLink()) {
    const text = options.verbatimSymlinks ? readlinkSync(from) : resolve(dirname(from), readlinkSync(from));
    if (target?.isSymbolicLink()) removeLink(to, text);
    symlinkSync(text, to);
    return;
  }
  if (target) unlinkSync(to);
  copyFileSync(from, to, options.mode);
  if (options.preserveTimestamps) utimesSync(to, source.atime, source.mtime);
}

/** @type {(source: unknown, destination: unknown, options?: any) => ReturnType<typeof copy>} */
function startCopy(source, destination, options = {}) {
  validateObject(options, 'options');
  for (const name of ['dereference', 'errorOnExist', 'force', 'preserveTimestamps', 'recursive', 'verbatimSymlinks']) {
    if (name in options) validateBoolean(options[name], `options.${name}`);
  }
  toModeBits(options.mode);
  if (options.dereference && options.verbatimSymlinks) {
    throw nodeError(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"');
  }
  if (options.filter !== undefined) validateFunction(options.filter, 'options.filter');
  return copy(toPath(source, 'src'), toPath(destination, 'dest'), options);
}

/** @type {(source: unknown, destination: unknown, options?: Options) => void} */
function cpSync(source, destination, options) {
  const steps = startCopy(source, destination, options);
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (step.value instanceof Promise) {
      const message = 'Expected boolean to be returned from the "filter" function but got an instance of Promise.';
      throw nodeError(TypeError, 'ERR_INVALID_RETURN_VALUE', message);
    }
  }
}

/** @param {ReturnType<typeof copy>} steps */
async function finishCopy(steps) {
  let step = await promised(() => steps.next());
  while (!step.done) step = steps.next(await step.value);
}

module.exports = { cpSync, finishCopy, startCopy };
