const { win32 } = require('path');

const paths = ['', '.', 'a\\b.txt', 'C:\\', 'C:', 'C:a', 'c:/x/../y/', 'C:\\A\\b\\.rc', '\\\\host\\share', '//host/share/a/..\\b.c', '\\x', '..\\..'];
for (const p of paths) {
  console.log(JSON.stringify([
    p, win32.normalize(p), win32.dirname(p), win32.basename(p), win32.isAbsolute(p), win32.parse(p), win32.format(win32.parse(p)),
    win32.join(p, '..', 'z'), win32.resolve('C:\\a', p), win32.relative('C:\\a\\c', win32.resolve('C:\\a', p)), win32.toNamespacedPath(win32.resolve('C:\\', p)),
  ]));
}
