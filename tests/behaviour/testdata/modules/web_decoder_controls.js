const bytes = Uint8Array.from({ length: 34 }, (_, i) => 0x7f + i);
const parts = [2, 3, 4, 5, 6, 7, 8, '8-i', 10, 13, 14, 15].map((part) => `iso-8859-${part}`);
const pages = [874, 1250, 1251, 1253, 1254, 1255, 1257, 1258].map((page) => `windows-${page}`);
for (const name of [...parts, ...pages]) {
  console.log(name, escape(new TextDecoder(name, { fatal: true }).decode(bytes)));
}
console.log(escape(new TextDecoder('iso-8859-3').decode(Uint8Array.of(0xa5, 0x85, 0xa1))));
