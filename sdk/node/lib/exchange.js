// One request from start to answer, with its output and the calls to its tools.
'use strict';

const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const { setMaxListeners } = require('node:events');
const { format } = require('node:util');
const { ComputeError, packFiles, resultOf } = require('./messages');

/** @typedef {{session: string | undefined, depth: number, callers: Frame[], ended: boolean}} Frame */

/** Of scripts that tools start, counting the first. */
const MAX_DEPTH = 8;

/** The exchange whose tool is running. @type {AsyncLocalStorage<Frame>} */
const calling = new AsyncLocalStorage();

/** Runs share one listener on a signal, as Node warns of more than ten. @type {WeakMap<AbortSignal, Set<() => void>>} */
const watchers = new WeakMap();

/** @param {AbortSignal} signal */
function watchersOf(signal) {
  const set = watchers.get(signal) ?? new Set();
  if (!watchers.has(signal)) signal.addEventListener('abort', () => set.forEach((stop) => stop()), { once: true });
  watchers.set(signal, set);
  return set;
}

/** Places an exchange below those that wait for it. @param {string | undefined} session @returns {Frame} */
function enter(session) {
  const caller = calling.getStore();
  const callers = caller ? [...caller.callers, caller].filter((outer) => !outer.ended) : [];
  const depth = (callers.at(-1)?.depth ?? -1) + 1;
  if (depth >= MAX_DEPTH) throw new ComputeError(`tools have started scripts ${MAX_DEPTH} deep, which is the most`, 'COMPUTE_BAD_REQUEST');
  if (session && callers.some((outer) => outer.session === session)) {
    throw new ComputeError('a tool cannot use the session that is waiting for it: use another', 'COMPUTE_BAD_REQUEST');
  }
  return { session, depth, callers, ended: false };
}

/** @param {NonNullable<import('../index').Options['tools']>} tools */
function toolsByName(tools) {
  if (Symbol.iterator in tools) throw new ComputeError('tools must be an object, such as { quote }', 'COMPUTE_BAD_REQUEST');
  return new Map(Object.entries(tools).map(([name, given]) => {
    const tool = typeof given === 'function' ? { call: given } : given;
    if (typeof tool?.call !== 'function') throw new ComputeError(`the tool ${name} must be a function, or have one as call`, 'COMPUTE_BAD_REQUEST');
    return [name, tool];
  }));
}

/**
 * @param {import('./connection').Connection} connection
 * @param {import('../index').Options & Record<string, unknown>} options the server refuses those that it does not know
 * @param {string} [session] in which to take a turn
 * @returns {Promise<any>} the result
 */
function exchange(connection, { tools, onStdout, onStderr, signal, ...fields }, session) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const frame = enter(session);
    const served = tools && toolsByName(tools);
    const listeners = new Map([['stdout', onStdout], ['stderr', onStderr]]);
    const listed = served && [...served].map(([name, tool]) => ({ async: true, ...tool, name, call: undefined }));
    /** @type {AbortController | undefined} */
    let forTools;

    function end() {
      frame.ended = true;
      watching?.delete(abort);
      forTools?.abort();
    }

    /** @param {unknown} error */
    function stop(error) {
      end();
      connection.cancel(request);
      reject(error);
    }
    const abort = () => stop(signal?.reason);

    /** @param {Record<string, any>} event */
    async function serve({ call, name, args }) {
      const context = { signal: (forTools ??= new AbortController()).signal };
      setMaxListeners(Infinity, context.signal); // overlapping calls share it
      try {
        const result = await calling.run(frame, () => served?.get(name)?.call.apply(context, args));
        connection.send({ reply: call, result: result ?? null });
      } catch (error) {
        const text = error instanceof Error ? `${error.name}: ${error.message}` : format('%s', error);
        connection.send({ reply: call, error: Buffer.from(text).toString() }); // without lone surrogates
      }
    }

    /** @param {Record<string, any>} event */
    async function handle(event) {
      await (event.event === 'call' ? serve(event) : listeners.get(event.event)?.(event.data));
    }
    // Tools and listeners see the asynchronous context of whoever started the run.
    const stream = onStdout || onStderr ? true : undefined;
    const onEvent = stream || served?.size ? AsyncResource.bind(handle) : handle;

    const request = connection.submit({ ...fields, files: packFiles(fields.files), tools: listed, stream }, session ?? frame.depth, (message) => {
      if (frame.ended) return;
      if (message instanceof ComputeError) stop(message);
      else if (message.event) onEvent(message).catch(stop);
      else if (message.code) stop(new ComputeError(message.error, message.code));
      else {
        end();
        resolve(resultOf(message));
      }
    });
    const watching = signal && watchersOf(signal).add(abort);
  });
}

module.exports = { MAX_DEPTH, exchange };
