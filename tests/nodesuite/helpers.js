// Stands in for what tests take from Node's private modules and flags, where that only helps them to test public behaviour.
// Each is a constant, or leads to the engine's own class or function. A private function that a test is about has no stand-in.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const Module = require('node:module');
const { getEventListeners } = require('node:events');

/** Shows a target's listeners for `abort`, the only event that tests ask about, as Node's private map would. */
function listenerView() {
  const key = Symbol('kEvents');
  Object.defineProperty(EventTarget.prototype, key, {
    get() {
      const size = getEventListeners(this, 'abort').length;
      return new Map(size > 0 ? [['abort', { size }]] : []);
    },
  });
  return key;
}

/** Makes the expected value for a missing file, of the engine's class. */
function BigIntStats(...fields) {
  const times = ['atime', 'mtime', 'ctime', 'birthtime'];
  const names = ['dev mode nlink uid gid rdev blksize ino size blocks'.split(' '), times.map((time) => `${time}Ms`), times.map((time) => `${time}Ns`)].flat();
  const stats = Object.create(Object.getPrototypeOf(fs.statSync('/', { bigint: true })));
  for (const [i, name] of names.entries()) stats[name] = fields[i];
  for (const time of times) stats[time] = new Date(Number(stats[`${time}Ms`]));
  return stats;
}

const bindings = {
  // Linux's numbers, written out so that they do not come from the engine.
  uv: { UV_EPERM: -1, UV_ENOENT: -2, UV_EBADF: -9, UV_EEXIST: -17, UV_ENODEV: -19, UV_ENOTDIR: -20, UV_EINVAL: -22, UV_ENOTEMPTY: -39 },
  url: { canParse: URL.canParse },
};

/** What each module gives, once the engine's FileHandle is known. */
const privateModules = (FileHandle) => ({
  'internal/errors': () => ({ codes: { ERR_IPC_CHANNEL_CLOSED: class extends Error {} } }),
  'internal/event_target': () => ({ CustomEvent, Event, EventTarget, NodeEventTarget: EventTarget, kEvents: listenerView(), kWeakHandler: Symbol('kWeak') }),
  'internal/fs/promises': () => ({ FileHandle }),
  'internal/fs/utils': () => ({ BigIntStats }),
  'internal/test/binding': () => ({ internalBinding: (name) => bindings[name] ?? assert.fail(`there is no stand-in for the binding ${name}`) }),
  'internal/util': () => ({ customPromisifyArgs: Object.getOwnPropertySymbols(fs.read).find((key) => key.description === 'customPromisifyArgs') }),
});

/** Offers what the test's own line of flags asks for, and then starts it. */
function offerHelpers(test, start) {
  const flags = /^\/\/ Flags:(.*)/m.exec(fs.readFileSync(test, 'utf8'))?.[1] ?? '';
  if (flags.includes('--expose-gc')) {
    require('node:v8').setFlagsFromString('--expose-gc');
    globalThis.gc = require('node:vm').runInNewContext('gc');
    require('/project/test/common').allowGlobals(globalThis.gc);
  }
  if (flags.includes('--expose_externalize_string')) {
    // Where V8 keeps a string has no counterpart here. The tests go on to write it to a file.
    Object.assign(globalThis, { externalizeString() {}, isOneByteString: (text) => !/[^\0-\xff]/.test(text) });
  }
  if (!flags.includes('--expose-internals')) return start();
  return fs.promises.open(test).then(async (handle) => {
    await handle.close();
    const [modules, load] = [privateModules(handle.constructor), Module.prototype.require];
    Module.prototype.require = function (name) {
      return Object.hasOwn(modules, name) ? modules[name]() : load.call(this, name);
    };
    // A test's first lines must not run among the promises' callbacks, where ticks wait.
    setImmediate(start);
  });
}

