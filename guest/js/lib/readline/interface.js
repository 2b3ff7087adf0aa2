// readline's Interface, for input that is not a terminal.
'use strict';

const native = require('ijfw:native');
const { nodeError, unsupported } = require('../core/errors');
const EventEmitter = require('../events');
const { iterate, takers } = require('../events/waiting');
const { StringDecoder } = require('../stream/decoder');

const MIN_CRLF_DELAY = 100;
const MAX_WAITING_LINES = 1024;
const RETURN = Uint8Array.of(13);
const { emit } = EventEmitter.prototype;

class Interface extends EventEmitter {
  #decoder = new StringDecoder('utf8');
  #partial = '';
  #returnAt = NaN; // when a chunk ended with CR, whose LF may come next
  #prompt;
  /** @type {{answer: (line: string) => void, prompt: string} | undefined} */
  #question;
  /** @type {AsyncIterableIterator<string> | undefined} */
  #lines;

  /** @param {any[]} args the options, or input, output, completer and terminal */
  constructor(...args) {
    super();
    const options = args[0]?.input ? args[0] : { input: args[0], output: args[1], terminal: args[3] };
    if (options.terminal) throw unsupported('readline with terminal: true');
    const { input, output, signal } = options;
    Object.assign(this, { input, output, terminal: false, line: '', history: [] });
    this.crlfDelay = Math.max(MIN_CRLF_DELAY, options.crlfDelay || 0);
    this.#prompt = options.prompt ?? '> ';
    const listeners = Object.entries({
      data: (/** @type {unknown} */ chunk) => this.#receive(chunk),
      end: () => {
        if (this.#partial !== '') this.emit('line', this.#partial);
        this.close();
      },
      error: (/** @type {unknown} */ error) => this.emit('error', error),
    });
    for (const [type, listener] of listeners) input.on(type, listener);
    this.once('close', () => {
      for (const [type, listener] of listeners) input.removeListener(type, listener);
    });
    if (signal) EventEmitter.addAbortListener(signal, () => this.close());
    input.resume();
  }

  /** @param {unknown} chunk */
  #receive(chunk) {
    /** @type {string} */
    let text = this.#decoder.write(chunk);
    if (text === '') return;
    if (text[0] === '\n' && native.monotonicClock() - this.#returnAt <= this.crlfDelay) text = text.slice(1);
    this.#returnAt = text.endsWith('\r') ? native.monotonicClock() : NaN;
    // Splitting on a string is many times faster than on a pattern.
    const hasReturn = chunk instanceof Uint8Array ? native.indexOf(chunk, RETURN, 0) >= 0 : text.includes('\r');
    if (hasReturn) text = text.replaceAll('\r\n', '\n').replaceAll('\r', '\n');
    const lines = text.split('\n');
    lines[0] = this.#partial + lines[0];
    this.#partial = /** @type {string} */ (lines.pop());
    // Most of the cost of a line is in emit, which a lone listener can do without.
    const direct = this.emit === emit && !EventEmitter.captureRejections;
    const first = this._events.line;
    const take = takers.get(first);
    for (let i = 0; i < lines.length; i++) {
      const listener = this._events.line;
      if (this.#question) this._cancelQuestion()?.(lines[i]);
      else if (!direct || typeof listener !== 'function') this.emit('line', lines[i]);
      else if (!take || listener !== first || (i = take(lines, i)) < lines.length) listener.call(this, lines[i]);
    }
  }

  /** @type {(query: string, answer: (line: string) => void) => void} */
  _ask(query, answer) {
    if (this.closed) throw nodeError(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
    if (!this.#question) {
      this.#question = { answer, prompt: this.#prompt };
      this.#prompt = query;
    }
    this.prompt();
  }

  /** Returns what was waiting for the answer. */
  _cancelQuestion() {
    const question = this.#question;
    this.#question = undefined;
    this.#prompt = question?.prompt ?? this.#prompt;
    return question?.answer;
  }

  /** @param {string} prompt */
  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  getPrompt() {
    return this.#prompt;
  }

  prompt() {
    this.resume();
    this.output?.write(this.#prompt);
  }

  /** @param {unknown} data taken as if it were input */
  write(data) {
    this.resume();
    if (data !== undefined && data !== null) this.#receive(data);
  }

  pause() {
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  }

  resume() {
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  }

  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.emit('close');
  }

  [Symbol.asyncIterator]() {
    this.#lines ??= iterate(this, 'line', { close: ['close'], highWaterMark: MAX_WAITING_LINES }, true);
    return this.#lines;
  }
}

module.exports = { Interface };
