// fs.watch and fs.watchFile. WASI tells of no changes, so both look at the files again and again.
'use strict';

const native = require('ijfw:native');
const { systemError } = require('../core/errno');
const { validateBoolean, validateFunction, validateInteger, validateObject } = require('../core/errors');
const { nextTick } = require('../core/ticks');
const { setInterval, setTimeout, clearTimeout } = require('../core/timers').api;
const EventEmitter = require('../events');
const { throwIfAborted } = require('../events/abort');
const { iterate } = require('../events/waiting');
const { basename, resolve } = require('../path');
const { encodeName, toOptions, toPath } = require('./arguments');
const { S_IFDIR, S_IFMT } = require('./constants');
const { emptyStats, toStats } = require('./stats');

/** Milliseconds between two looks. A large tree makes it longer, so that watching takes a tenth of the time at most. */
const PAUSE = 20;
const DEFAULT_INTERVAL = 5007;

/** @typedef {import('ijfw:native').StatFields} Fields */

/** @type {(fields: Fields) => boolean} */
const isFolder = (fields) => (fields[2] & S_IFMT) === S_IFDIR;
/** Everything but the time of access. @type {(fields: Fields | number) => string} */
const stampOf = (fields) => (typeof fields === 'number' ? '' : fields.toSpliced(5, 1).join());

/** A file, or what a folder holds, by relative name. @type {(path: string, recursive: boolean) => Map<string, Fields>} */
function survey(path, recursive) {
  /** @type {Map<string, Fields>} */
  const found = new Map();
  const own = native.stat(path);
  if (typeof own === 'number') return found;
  found.set('', own);
  for (const [folder, fields] of found) {
    const entries = isFolder(fields) && (recursive || folder === '') ? native.readdir(`${path}/${folder}`) : [];
    for (let i = 0; typeof entries !== 'number' && i < entries.length; i += 2) {
      const name = folder === '' ? entries[i] : `${folder}/${entries[i]}`;
      const entry = native.lstat(`${path}/${name}`);
      if (typeof entry !== 'number') found.set(name, entry);
    }
  }
  return found;
}

/**
 * The empty name is the watched path itself. No name means that something came and went in it between two looks.
 * @type {(before: Map<string, Fields>, after: Map<string, Fields>) => [type: string, name: string | null][]}
 */
function differences(before, after) {
  /** @type {[string, string | null][]} */
  const found = [...before.keys()].filter((name) => !after.has(name)).reverse().map((name) => ['rename', name]);
  for (const [name, fields] of after) {
    const old = before.get(name);
    if (old?.[1] !== fields[1]) found.push(['rename', name]);
    else if (isFolder(fields) ? old[2] !== fields[2] : stampOf(old) !== stampOf(fields)) found.push(['change', name]);
  }
  return found.length === 0 && before.get('')?.[6] !== after.get('')?.[6] ? [['rename', null]] : found;
}

class Poller extends EventEmitter {
  /** Missing once it is closed. @type {any} */
  _timer;

  ref() {
    this._timer?.ref();
    return this;
  }

  unref() {
    this._timer?.unref();
    return this;
  }

  /** @param {string} event */
  _end(event) {
    if (!this._timer) return;
    clearTimeout(this._timer);
    this._timer = undefined;
    nextTick(() => this.emit(event));
  }
}

class FSWatcher extends Poller {
  /**
   * @param {string} path
   * @param {Record<string, any>} options
   */
  constructor(path, { encoding, recursive = false }) {
    super();
    let seen = survey(path, recursive);
    const look = () => {
      const start = native.monotonicClock();
      const before = seen;
      seen = survey(path, recursive);
      const next = setTimeout(look, Math.max(PAUSE, 9 * (native.monotonicClock() - start)));
      this._timer = this._timer.hasRef() ? next : next.unref();
      for (const [type, name] of differences(before, seen)) {
        if (this._timer) this.emit('change', type, name === null ? null : encodeName(name || basename(path), encoding));
      }
    };
    this._timer = setTimeout(look, PAUSE);
  }

  close() {
    this._end('close');
  }
}

/** @type {(file: unknown, options?: any, listener?: any) => FSWatcher} */
function watch(file, options, listener = typeof options === 'function' ? options : undefined) {
  const settings = toOptions(options);
  const { persistent = true, recursive, signal } = settings;
  const path = toPath(file, 'filename');
  validateBoolean(recursive ?? false, 'options.recursive');
  const found = native.stat(path);
  if (typeof found === 'number') throw Object.assign(systemError(found, 'watch', path), { filename: path });
  const watcher = new FSWatcher(resolve(path), settings);
  if (listener) watcher.on('change', listener);
  const close = () => watcher.close();
  if (signal?.aborted) close();
  signal?.addEventListener('abort', close);
  watcher.once('close', () => signal?.removeEventListener('abort', close));
  return persistent ? watcher : watcher.unref();
}

/** fs.promises.watch. @type {(file: unknown, options?: any) => AsyncGenerator<object>} */
async function* changes(file, options = {}) {
  validateObject(options, 'options');
  const { persistent = true, signal } = toOptions(options);
  validateBoolean(persistent, 'options.persistent');
  throwIfAborted(signal);
  const watcher = watch(file, { ...options, signal: undefined });
  try {
    for await (const [eventType, filename] of iterate(watcher, 'change', { signal }, false)) yield { eventType, filename };
  } finally {
    watcher.close();
  }
}

/** @type {Map<string, StatWatcher>} */
const statWatchers = new Map();

class StatWatcher extends Poller {
  #path;

  /**
   * @param {string} path
   * @param {Record<string, any>} options
   */
  constructor(path, options) {
    super();
    const { interval = DEFAULT_INTERVAL } = options;
    validateInteger(interval, 'interval', 0, 2 ** 32 - 1);
    this.#path = path;
    /** @type {(fields: Fields | number) => unknown} */
    const describe = (fields) => (typeof fields === 'number' ? emptyStats(options) : toStats(fields, options));
    let present = native.stat(path);
    // A file that is missing from the start is reported once.
    let stamp = stampOf(present) || undefined;
    const look = () => {
      const fields = native.stat(path);
      if (!this._timer || stampOf(fields) === stamp) return;
      const previous = present;
      stamp = stampOf(fields);
      if (stamp !== '') present = fields;
      this.emit('change', describe(fields), describe(previous));
    };
    this._timer = setInterval(look, interval);
    if (stamp === undefined) setTimeout(look);
  }

  stop() {
    if (statWatchers.get(this.#path) === this) statWatchers.delete(this.#path);
    this._end('stop');
  }
}

/** @type {(file: unknown, options: any, listener?: any) => StatWatcher} */
function watchFile(file, options, listener) {
  const path = resolve(toPath(file));
  if (typeof options !== 'object' || options === null) return watchFile(path, {}, options);
  validateFunction(listener, 'listener');
  let watcher = statWatchers.get(path);
  if (!watcher) {
    watcher = new StatWatcher(path, options);
    statWatchers.set(path, options.persistent === false ? watcher.unref() : watcher);
  }
  return watcher.on('change', listener);
}

/** @type {(file: unknown, listener?: any) => void} */
function unwatchFile(file, listener) {
  const watcher = statWatchers.get(resolve(toPath(file)));
  if (typeof listener === 'function') watcher?.off('change', listener);
  else watcher?.removeAllListeners('change');
  if (watcher?.listenerCount('change') === 0) watcher.stop();
}

module.exports = { changes, unwatchFile, watch, watchFile };
