// Bad arguments get Node's errors, and their good twins work.
const fs = require('node:fs');
const show = (call) => {
  try {
    console.log('ok', call());
  } catch (error) {
    console.log(error.code, error.message);
  }
};
fs.writeFileSync('a.txt', 'abcdef');
const fd = fs.openSync('a.txt', 'r+');
const bytes = Buffer.alloc(4);
for (const position of [2, 2n, 'x', 0.5, -2, 2n ** 63n]) show(() => fs.readSync(fd, bytes, 0, 4, position));
for (const options of [{ position: 4 }, null, 'x', { length: 5 }, { offset: -1 }]) show(() => fs.readSync(fd, bytes, options));
show(() => fs.readSync(fd, Buffer.alloc(0), 0, 1, 0));
for (const range of [[1, 2, 0], [5], [1, 4], [0, -1]]) show(() => fs.writeSync(fd, bytes, ...range));
for (const text of ['6162', '616']) show(() => fs.writeSync(fd, text, 0, 'hex'));
for (const mode of [4, null, 8, NaN]) show(() => fs.accessSync('a.txt', mode));
for (const flags of [2 ** 32, ['r']]) show(() => fs.openSync('a.txt', flags));
for (const flush of [true, 1]) show(() => fs.writeFileSync('b.txt', 'x', { flush }));
for (const recursive of [true, 1]) {
  show(() => fs.mkdirSync('d', { recursive }) !== undefined);
  show(() => fs.readdirSync('d', { recursive }));
  show(() => fs.cpSync('d', 'e', { recursive }));
  show(() => fs.rmSync('e', { recursive }));
}
for (const time of ['5', null, NaN]) show(() => fs.utimesSync('a.txt', time, time));
for (const uid of [-1, -2, 'root']) show(() => fs.chownSync('a.txt', uid, -1));
show(() => fs.fchownSync(fd, process.getuid(), process.getgid()));
show(() => fs.lchownSync('missing', -1, -1));
show(() => fs.renameSync('a.txt', 1));
show(() => fs.linkSync(1, 'a.txt'));
show(() => fs.symlinkSync('a.txt', 'link', 'soft'));
show(() => fs.mkdtempSync('t', 'no such encoding'));
show(() => fs.ftruncate(fd, 'long'));
show(() => fs.closeSync("it's"));
show(() => fs.closeSync('x'.repeat(29)));
show(() => fs.createWriteStream('c.txt', { start: 2 ** 53 }));
show(() => fs.createReadStream('a.txt', { fs: { open() {}, close() {} } }));
show(() => [new fs.Stats(1, 0o40755).isDirectory(), new fs.Dirent('f', fs.constants.UV_DIRENT_FILE).isFile()]);
