// The builtins for tools that the sandbox lacks. Each answers as Node does while its tool is switched off.
'use strict';

const { invalidType, nodeError, unsupported, validateObject } = require('../core/errors');
const EventEmitter = /** @type {any} */ (require('../events'));

/** With no debugger attached, Node drops these calls too. @param {string[]} names */
const unheard = (names) => Object.fromEntries(names.map((name) => [name, () => {}]));

class Session extends EventEmitter {
  connect() { throw unsupported('inspector.Session.connect'); }
  connectToMainThread() { throw unsupported('inspector.Session.connectToMainThread'); }
  post() { throw nodeError(Error, 'ERR_INSPECTOR_NOT_CONNECTED', 'Session is not connected'); }
  disconnect() {}
}

const inspector = () => ({
  Session,
  Network: unheard(['requestWillBeSent', 'responseReceived', 'loadingFinished', 'loadingFailed']),
  console: unheard(Object.keys(require('../console/index')).filter((name) => /^[a-z]/.test(name))),
  close() {},
  url: () => undefined,
  waitForDebugger() { throw nodeError(Error, 'ERR_INSPECTOR_NOT_ACTIVE', 'Inspector is not active'); },
});

function notPackaged() {
  throw nodeError(Error, 'ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION', 'Operation cannot be invoked when not in a single-executable application');
}

const sea = { isSea: () => false, getAsset: notPackaged, getAssetAsBlob: notPackaged, getRawAsset: notPackaged };

class Recoverable extends SyntaxError {
  /** @param {unknown} error */
  constructor(error) {
    super();
    this.err = error;
  }
}

/** @type {any} */
const writer = (/** @type {unknown} */ value) => require('../console/inspect').inspect(value, writer.options);
writer.options = { ...require('../console/inspect').inspect.defaultOptions, showProxy: true };

const repl = {
  REPL_MODE_SLOPPY: Symbol('repl-sloppy'),
  REPL_MODE_STRICT: Symbol('repl-strict'),
  Recoverable,
  builtinModules: require('../registry').builtinNames.filter((name) => !/^(_|node:)/.test(name)).sort(),
  writer,
};

const traceEvents = {
  getEnabledCategories: () => undefined,
  /** @param {{categories: string[]}} options */
  createTracing(options) {
    validateObject(options, 'options');
    if (!Array.isArray(options.categories)) throw invalidType('options.categories', 'an instance of Array', options.categories);
    const enable = () => {
      throw unsupported('trace_events.Tracing.enable');
    };
    return { enabled: false, categories: options.categories.join(','), enable, disable() {} };
  },
};

module.exports = { inspector, repl, sea, traceEvents };
