// The bare `process` emitter, for files that index.js itself depends on.
'use strict';

const EventEmitter = require('../events');

/** Not a class, since Jest calls it on its own copy of `process`. */
function process() {}
Object.setPrototypeOf(process.prototype, EventEmitter.prototype);

/** @type {any} */
const object = Object.create(process.prototype);
EventEmitter.call(object);

module.exports = object;
