// Error.prepareStackTrace, with call sites read back from the text of a stack, and the stack's first line.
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

/**
 * V8 words a stack when it is first read, so it shows a name or message that was set after construction.
 * @param {{stack: any, message?: unknown}} error
 */
function deferHeading(error) {
  const { stack: early, message } = error;
  /** @type {string | undefined} */
  let stack;
  Object.defineProperty(error, 'stack', {
    get() {
      // A message may itself end in frames, if it quotes another error's stack.
      const quoted = typeof message === 'string' ? framesOf(`:${message}`).length : 0;
      // Using `error` here would make a cycle, which only a collection frees.
      stack ??= [heading.call(this), ...framesOf(early).slice(quoted)].join('\n');
      return stack;
    },
    set(value) {
      Reflect.defineProperty(this, 'stack', { value, writable: true, configurable: true });
    },
  });
}

let preparing = false;

/** @param {{stack: any}} error */
function prepareStack(error) {
  if (Error.prepareStackTrace === formatStack) return deferHeading(error);
  if (preparing) return undefined;
  preparing = true;
  try {
    const sites = framesOf(error.stack).map((line) => new CallSite(/** @type {string[]} */ (FRAME.exec(line))));
    error.stack = /** @type {any} */ (Error).prepareStackTrace(error, sites);
  } finally {
    preparing = false;
  }
  return undefined;
}

module.exports = { formatStack, prepareStack };
