// Runs the test that the first argument names, after preparing for what Node's harness does as it loads.
// It follows helpers.js, in one script.

const net = require('node:net');

// The harness lengthens a timeout for sockets.
Object.assign(net, { getDefaultAutoSelectFamilyAttemptTimeout: () => 250, setDefaultAutoSelectFamilyAttemptTimeout() {} });
// It reads these to learn how Node was built. Without them, tests would leave out their parts that use Intl or crypto.
process.config.variables.v8_enable_i18n_support = 1;
process.versions.openssl ??= '3.0.0';

// Some tests use Node's executable as a large file to read.
process.execPath = '/project/doc/api/fs.md';
// These would start a process, and ask for the size of the disk.
Object.defineProperty(require('/project/test/common'), 'opensslCli', { value: false });
require('/project/test/common/tmpdir').hasEnoughSpace = () => true;

function start(test) {
  if (!test.endsWith('.mjs')) return require(test);
  // As in Node, a module that never finishes is a failure.
  process.exitCode = 13;
  return import(test).then(() => {
    if (process.exitCode === 13) process.exitCode = undefined;
  });
}

offerHelpers(process.argv[1], () => start(process.argv[1]));
