// The bare `process` emitter, for files that index.js itself depends on.
'use strict';

const EventEmitter = require('../events');

/** @type {any} */
const object = new (class process extends EventEmitter {})();

module.exports = object;
