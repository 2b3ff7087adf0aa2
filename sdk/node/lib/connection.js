// The two-way protocol on one transport: it paces requests, and routes what comes back.
'use strict';

const { ComputeError, decode, encode } = require('./messages');

/**
 * @typedef {object} Request
 * @property {number} id
 * @property {string} text
 * @property {string | number} lane a session's name, or else how deep in tools it was made
 * @property {(message: Record<string, any> | ComputeError) => void} deliver gets each event, then the answer or why there is none
 */

/**
 * Sends a request only when its lane has room, so that the server's queue stays empty.
 *
 * A session's lane has one place, and each depth has as many as there are jobs. So a script
 * that a tool starts never waits for the place of the script that called the tool.
 */
class Connection {
  /** @type {Map<string | number, {taken: number, waiting: Set<Request>}>} */
  #lanes = new Map();
  /** @type {Map<number, Request>} */
  #sent = new Map();
  #lastId = 0;
  #transport;
  #jobs;
  usable = true;

  /** @param {import('./transport').Transport} transport @param {number} jobs */
  constructor(transport, jobs) {
    this.#transport = transport;
    this.#jobs = jobs;
    transport.start((message) => this.#receive(message), (cause) => this.#fail(cause));
    transport.hold(false);
  }

  /** @param {object} fields @param {Request['lane']} key @param {Request['deliver']} deliver */
  submit(fields, key, deliver) {
    const id = ++this.#lastId;
    // The id comes first, where it is found even in a line that is too long.
    const request = { id, text: encode(Object.assign({ id }, fields, { id })), lane: key, deliver };
    const lane = this.#lanes.get(key) ?? { taken: 0, waiting: new Set() };
    lane.waiting.add(request);
    this.#lanes.set(key, lane);
    this.#advance(key, 0);
    return request;
  }

  /** Stops a request, unless it has been answered. @param {Request} request */
  cancel(request) {
    if (this.#sent.has(request.id)) this.send({ cancel: request.id });
    else this.#lanes.get(request.lane)?.waiting.delete(request);
  }

  /** @param {object} message */
  send(message) {
    if (this.usable) this.#transport.send(encode(message));
  }

  /** @param {ComputeError} cause for the requests that are left */
  close(cause) {
    this.#fail(cause);
    return this.#transport.close();
  }

  /** @param {Request['lane']} key @param {number} freed */
  #advance(key, freed) {
    const lane = this.#lanes.get(key);
    if (!lane) return;
    lane.taken -= freed;
    for (const request of lane.waiting) {
      if (lane.taken >= (typeof key === 'string' ? 1 : this.#jobs)) break;
      lane.waiting.delete(request);
      lane.taken++;
      this.#sent.set(request.id, request);
      this.#transport.send(request.text);
      request.text = '';
    }
    if (lane.taken === 0) this.#lanes.delete(key);
    this.#transport.hold(this.#sent.size > 0);
  }

  /** @param {string} text */
  #receive(text) {
    let message;
    try {
      message = decode(text);
    } catch {
      // reported below
    }
    if (typeof message?.id !== 'number') {
      this.close(new ComputeError(`the server sent what answers nothing: ${text.slice(0, 200)}`, 'COMPUTE_CHILD_EXITED'));
      return;
    }
    const request = this.#sent.get(message.id);
    if (request && !message.event) {
      this.#sent.delete(request.id);
      this.#advance(request.lane, 1);
    }
    request?.deliver(message);
  }

  /** Fails every request. None is tried again, as its script may have run. @param {ComputeError} cause */
  #fail(cause) {
    const sent = [...this.#sent.values()];
    const waiting = [...this.#lanes.values()].flatMap((lane) => [...lane.waiting]);
    for (const request of sent) this.cancel(request);
    this.usable = false;
    this.#sent.clear();
    this.#lanes.clear();
    for (const request of [...sent, ...waiting]) request.deliver(cause);
  }
}

module.exports = { Connection };
