const crypto = require('crypto');
const vm = require('vm');
const zlib = require('zlib');

const inside = (code) => vm.runInNewContext(code);
console.log(inside('1234.5.toLocaleString("de")'), inside('[10000n].toLocaleString("en")'), inside('"a".localeCompare("B", "en")'));
console.log(inside('new Date(0).toLocaleDateString("en-GB", { timeZone: "UTC" })'), inside('new Intl.ListFormat("en").format(["a", "b"])'));
const context = vm.createContext({});
console.log(vm.runInContext('typeof Intl', context), context);
console.log(zlib.gunzipSync(zlib.gzipSync(inside('new ArrayBuffer(2)'))));
console.log(crypto.createHmac('md5', inside('new ArrayBuffer(2)')).digest('hex'), crypto.randomFillSync(inside('new ArrayBuffer(2)')).byteLength);
console.log(new TextEncoder().encodeInto('é', inside('new Uint8Array(2)')));
