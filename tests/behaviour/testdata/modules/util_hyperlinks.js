const { stripVTControlCharacters } = require('node:util');
for (const end of ['\x07', '\x1b\\', '\x9c']) {
  console.log(stripVTControlCharacters(`see \x1b]8;;https://example.invalid/?a=1${end}\x1b[1mthis\x1b[0m\x1b]8;;${end} page`));
}
