const { utf8Slice, hexWrite } = Buffer.prototype;
for (const f of [structuredClone, console.context, console.createTask, utf8Slice, hexWrite]) console.log(f.name, f.length, 'prototype' in f);
console.context('quiet').log('only for a debugger');
const bytes = Buffer.alloc(3);
console.log(bytes.hexWrite('6162', 1, 2), bytes.utf8Slice(1, 3));
