// The signals that a script sends to itself. `child_process` adds those for its children.
'use strict';

const native = require('ijfw:native');
const node = require('../absent/node20');
const { invalidType, nodeError } = require('../core/errors');
const { queueCompletion } = require('../core/loop');
const process = require('./object');

const { signals } = node.modules.os.data.constants;

/** A shell reports a death by a signal as this plus its number. */
const KILLED = 128;
const HARMLESS = /^SIG(CHLD|CONT|PIPE|URG|USR1|WINCH|XFSZ)$/;

/** @type {(pid: any, signal?: string | number) => boolean} */
function kill(pid, signal = 'SIGTERM') {
  if (!Number.isInteger(Number(pid ?? NaN))) throw invalidType('pid', 'of type number', pid);
  const [name, number] = Object.entries(signals).find((entry) => entry.includes(signal)) ?? ['', 0];
  if (signal !== 0 && name === '') throw nodeError(TypeError, 'ERR_UNKNOWN_SIGNAL', `Unknown signal: ${signal}`);
  if (Math.abs(pid) !== process.pid && Number(pid) !== 0) throw Object.assign(new Error('kill ESRCH'), { errno: -3, code: 'ESRCH', syscall: 'kill' });
  if (signal === 0) return true;
  if (name !== 'SIGKILL' && process.listenerCount(name) > 0) queueCompletion(() => process.emit(name, name, number));
  else if (!HARMLESS.test(name)) native.exit(KILLED + number);
  return true;
}

module.exports = { abort: () => native.exit(KILLED + signals.SIGABRT), kill };
