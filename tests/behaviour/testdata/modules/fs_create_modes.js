const fs = require('fs');

const modeOf = (path) => (fs.statSync(path).mode & 0o777).toString(8);
fs.writeFileSync('secret', 'TOKEN=1\nKEPT=new', { mode: 0o600 });
fs.writeFileSync('secret', '\n', { mode: 0o644, flag: 'a' });
fs.closeSync(fs.openSync('tool', 'wx', 0o777));
fs.mkdirSync('a/b', { recursive: true, mode: 0o750 });
console.log(['secret', 'tool', 'a', 'a/b', fs.mkdtempSync('t')].map(modeOf));

process.env.KEPT = 'old';
process.loadEnvFile('secret');
console.log(process.env.TOKEN, process.env.KEPT);
try {
  fs.realpathSync('missing');
} catch (error) {
  console.log(error.path === `${process.cwd()}/missing`);
}
