// One run: apply the request, run the script, then the event loop.
'use strict';

const native = require('ijfw:native');
const { runLoop } = require('./core/loop');
const { runTask } = require('./core/ticks');
const { asked, receive } = require('./data/index');
const { compileForHost } = require('./modules/compile');
const { runMain } = require('./modules/main');
const process = require('./process/index');
const { finish } = require('./process/exit');
const { startProcess } = require('./process/start');

/** Not in the image: a session loads it when it opens. @type {typeof import('./session/index') | undefined} */
let session;

/** @returns {number} the exit code */
function run() {
  const call = native.callText('run.call');
  if (call === 'compile') return compileForHost();
  if (call !== '') return (session ??= require('./session/index')).run(Number(call));
  const file = native.callText('run.file');
  startProcess(process, file);
  runTask(() => {
    receive();
    runMain(file, native.callText('run.source'));
  });
  while (runLoop(() => process.emit('beforeExit', Number(process.exitCode ?? 0))));
  if (asked.value) runTask(require('./data/last').giveLast);
  return finish();
}

module.exports = { run };
