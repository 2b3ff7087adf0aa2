// Error.prepareStackTrace, with call sites read back from the text of a stack.
'use strict';

const FRAME = /^ {4}at (?:(.*?) \()?(.*?)(?::(\d+):(\d+))?\)?$/;

class CallSite {
  #parts;

  /** @param {string[]} parts a match of FRAME */
  constructor(parts) {
    this.#parts = parts;
  }

  getFunctionName() { return this.#parts[1] ?? null; }
  getFileName() { return this.#parts[2]; }
  getScriptNameOrSourceURL() { return this.#parts[2]; }
  getLineNumber() { return Number(this.#parts[3]) || null; }
  getColumnNumber() { return Number(this.#parts[4]) || null; }
  toString() { return this.#parts[0].slice('    at '.length); }

  // A stack does not record the rest. These are V8's answers for a plain call in strict code.
  getThis() { return undefined; }
  getFunction() { return undefined; }
  getEvalOrigin() { return undefined; }
  getTypeName() { return null; }
  getMethodName() { return null; }
  getPromiseIndex() { return null; }
  isToplevel() { return true; }
  isAsync() { return false; }
  isConstructor() { return false; }
  isEval() { return false; }
  isNative() { return false; }
  isPromiseAll() { return false; }
}

const { toString: heading } = Error.prototype;

/**
 * The initial Error.prepareStackTrace.
 * @type {(error: unknown, sites: unknown[]) => string}
 */
function formatStack(error, sites) {
  return [heading.call(error), ...sites].join('\n    at ');
}

/** @param {string} stack */
function framesOf(stack) {
  const lines = stack.split('\n');
  return lines.slice(lines.findLastIndex((line) => !line.startsWith('    at ')) + 1);
}

let preparing = false;

/** @param {{stack: any}} error */
function prepareStack(error) {
  if (preparing) return;
  preparing = true;
  try {
    const sites = framesOf(error.stack).map((line) => new CallSite(/** @type {string[]} */ (FRAME.exec(line))));
    error.stack = /** @type {any} */ (Error).prepareStackTrace(error, sites);
  } catch (thrown) {
    // V8 calls the function when the stack is first read, so that is where its error comes out.
    Object.defineProperty(error, 'stack', {
      get() { throw thrown; },
      set(value) { Object.defineProperty(this, 'stack', { value, writable: true }); },
    });
  } finally {
    preparing = false;
  }
}

module.exports = { formatStack, prepareStack };
