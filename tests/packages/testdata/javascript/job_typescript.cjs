const fs = require('fs'), ts = require('typescript');
fs.writeFileSync('a.ts', 'enum E { A }\nexport const n: number = [E.A].map(String);\nexport async function f<T>(x: T) { return x ?? 1; }\n');
const program = ts.createProgram(['a.ts'], { strict: true, target: ts.ScriptTarget.ES2019, lib: ['lib.es2015.d.ts'], types: [], declaration: true, skipLibCheck: true });
for (const d of ts.getPreEmitDiagnostics(program)) console.log(d.code, ts.flattenDiagnosticMessageText(d.messageText, '\n'));
program.emit();
console.log(fs.readFileSync('a.js', 'utf8'), fs.readFileSync('a.d.ts', 'utf8'));
