// Makes programs and inputs from a seed, runs them, and prints each with its result.
// Usage: fast_paths.cjs TOPIC SEED. It writes files in the current folder.
const fs = require('fs');
const path = require('path').posix;
const readline = require('readline');
const { Readable } = require('stream');

let state = Number(process.argv[3]) * 2654435761 >>> 0 || 1;
function below(limit) {
  state ^= state << 13;
  state ^= state >>> 17;
  state ^= state << 5;
  return (state >>> 0) % limit;
}
const pick = (...choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: below(most + 1) }, (_, i) => make(i));
const text = (most, ...pieces) => some(most, () => pick(...pieces)).join('');
const quote = JSON.stringify;

function show(value) {
  if (typeof value === 'string') return `'${escape(value)}'`;
  if (typeof value === 'function') return 'function';
  if (typeof value !== 'object' || value === null) return Object.is(value, -0) ? '-0' : `${typeof value === 'bigint' ? 'n' : ''}${String(value)}`;
  const members = Reflect.ownKeys(value).map((key) => `${String(key)}:${show(value[key])}`);
  return `${value.constructor?.name}{${members}}`;
}

function outcome(work) {
  try {
    return show(work());
  } catch (error) {
    return `throws ${error.code ?? error.name}`;
  }
}

const print = (line) => process.stdout.write(`${line}\n`);
const run = (source) => print(`${escape(source).replace(/%[2-7][\dA-F]/g, unescape)} => ${outcome(() => new Function('path', source)(path))}`);

const integer = () => pick(below(9) - 1, below(300) - 150, below(70000) - 35000, 2147483647, -2147483648, 1073741824, 65536);
const word = () => text(pick(2, 6, 24), 'a', 'b', 'Z', 'é', ' ', ',', '1', '"', '\\', '\n', 'ab', 'key', below(6) ? 'c' : '€', below(9) ? '@' : '😀');
const value = () => pick(integer, integer, integer, () => quote(word()), () => pick('0.5', '-0', 'NaN', '3.0', '2.5e9', '1n', '"1"', '""', '"a"', '"ab"', '("a" + "b".repeat(1))'),
  () => pick('null', 'undefined', 'true', 'false', '[]', '({})', '({ k: 1, 0: 2 })', '({ get k() { return 7; } })', '(() => 1)', 'Symbol.iterator'))();

function expression(depth) {
  const name = pick('a', 'b', 'c', 'x', 'y', 'z');
  if (depth === 0) return pick(name, name, `(${value()})`);
  const inner = () => expression(depth - 1);
  const comparison = pick('<', '<=', '>', '>=', '==', '!=', '===', '!==');
  return `(${pick(
    () => `${inner()} ${pick(comparison, '+', '-', '&', '|', '*', '%', '>>', '>>>', '/')} ${pick(inner, integer, integer)()}`,
    () => `${inner()} ${pick('&&', '||', '??')} ${inner()}`,
    () => `${inner()} ${comparison} ${pick('null', 'undefined', '"a"', name)} ${pick('&&', '||')} ${inner()}`,
    () => `${inner()} ? ${inner()} : ${inner()}`,
    () => `${pick('!', '!!', '- ', '~')}${inner()}`,
    () => `typeof ${inner()} ${pick('==', '===', '!=', '!==')} "${pick('string', 'number', 'object', 'function', 'undefined', 'other')}"`,
    () => `${name}${pick('.', '?.')}${pick('k', 'length', 'absent')}`,
    () => `[${some(3, inner)}]`,
    () => `${name}${pick('++', '--', ` = ${inner()}`, ` += ${integer()}`)}`,
  )()})`;
}

function statement() {
  // A long body needs the wide forms of the branches.
  const body = () => `out.push(${expression(1)});`.repeat(pick(1, 1, 14));
  const label = () => pick(integer(), below(8), below(8), '"a"', '"ab"', '"1"', '""', '0.5', 'null', 'x');
  return pick(
    () => `if (${expression(2)}) { ${body()} } else { ${body()} }`,
    () => `switch (${pick(expression(0), `(${label()})`)}) { ${some(7, () => `case ${label()}: ${pick('', body(), `${body()} break;`)}`).join(' ')} default: ${body()} }`,
    () => `for (const item of [${some(3, value)}]) { ${body()} if (item) continue; out.push(item); }`,
    () => `{ let i = ${pick(0, 298, 39998)}; do { ${body()} } while (${pick('++i < 2', '!(++i >= 300)', '!(++i >= 40000 || i < 39000)')} && out.length < 60); }`,
    () => `try { let p = ${expression(1)}, q = () => r; out.push(p, q()); let r; } catch (error) { out.push(error.name); }`,
    () => `out.push(${expression(3)});`,
  )();
}

const key = () => pick('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', '0', '7', '4294967294', '3000000000', '1x', 'length', '');
const record = () => `({ ${some(8, () => (below(12) ? `${quote(key())}: ${value()}` : pick('get g() { return 1; }', '[Symbol.match]: 1'))).join()} })`;
const list = () => pick(`[${some(9, value)}]`, `[${some(5, integer)}]`, `[1, , ${integer()}]`, 'new Array(3)', '(new (class List extends Array {})(1, 2))');
const decimal = () => `${pick('', '', '-', '+', ' ')}${text(pick(3, 9, 18), ...'0123456789')}${pick('', '.', '.')}${text(pick(2, 7, 16), ...'0012599')}${pick('', '', '', 'e2', 'x', ' ', '_1', '.1')}`;
const atom = () => pick('a', 'b', 'ab', '.', '\\d', '\\w', '\\s', '[a-c]', '[^,]', '[\\w.]', ',', '@', '€', '(a)', '(\\w+)', '(b|Z)', '(?<n>.)');
const regexp = () => `/${some(3, () => (below(6) ? atom() + pick('', '', '*', '+', '?', '{1,3}', '*?') : pick('\\b', '^', '$', '|', '(?=a)', '(?<=a+)'))).join('') || '(?:)'}/${pick('', '', 'g', 'g', 'gi', 'gm', 'y', 'gs', 'd')}`;
const file = () => (below(40) ? quote(text(7, '/', '/', '/', '.', '..', 'a', 'src', '.js', 'b.c', 'é', below(9) ? ' ' : '€')) : pick('1', 'null', '"x/".repeat(2100)'));

const topics = {
  instructions() {
    for (let i = 0; i < 250; i++) {
      run(`const out = []; (function (a, b, c = ${value()}) { var x = ${value()}; let y = ${value()}, z = ${integer()};
        ${some(4, () => `try { ${statement()} } catch (error) { out.push(error.name); }`).join(' ')}
        out.push(a, b, c, x, y, z); }).call(${value()}, ${value()}, ${integer()}); return out;`);
    }
  },
  closures() {
    for (let i = 0; i < 6; i++) {
      const count = 20 + below(90);
      const name = () => pick(`v${below(count)}`, `v${below(count)}`, 'depth');
      const closure = () => `() => ${name()} += ${name()} % 7`;
      run(`const kept = []; function* frame(depth) { let ${Array.from({ length: count }, (_, n) => `v${n} = ${n}`)};
        ${some(90, () => pick(`kept.push(${closure()});`, `(${closure()})();`, 'yield;', `for (let i = 0; i < 2; i++) kept.push(() => i + ${name()}++);`)).join(' ')} }
        function plain(depth) { let ${Array.from({ length: count }, (_, n) => `v${n} = 1`)}; const calls = [${some(90, closure)}];
          if (depth > 0) plain(depth - 1); kept.push(${some(30, closure)}); calls.forEach((call) => call()); }
        for (const frames = [frame(1), frame(2)]; frames.map((f) => f.next().done).includes(false);) plain(${below(2)});
        return kept.reduce((sum, call) => (sum * 31 + call()) % 1000003, 0);`);
    }
  },
  objects() {
    for (let i = 0; i < 120; i++) {
      const change = () => pick(`delete o[${quote(key())}]`, `o[${quote(key())}] = ${integer()}`, `if (i === 2) o.late = i`, 'if (i === 3) Object.freeze(o)',
        `Object.defineProperty(o, ${quote(key())}, { value: i, enumerable: false, configurable: true })`, 'Object.setPrototypeOf(o, { z: i })', 'for (let n = 0; n < 35; n++) o["p" + n] = n');
      run(`const all = []; for (let i = 0; i < 5; i++) { const o = ${record()}; try { ${some(3, change).join(';')} } catch {} all.push(o); }
        return all.map((o) => ${pick('Object.keys(o)', 'Object.values(o)', 'Object.entries(o)', '({ a: 0, ...o, b: 1 })', 'Object.fromEntries(Object.entries(o))', 'o')});`);
      run(`const a = ${list()}; ${pick('', '', 'Object.freeze(a);', 'Object.preventExtensions(a);', 'a.length = 12;', 'a.shift();', 'a.constructor = undefined;', 'a.index = 1;')}
        return [${pick('a.map((x, i) => (a.pop(), i))', 'a.map((x) => [x])', 'a.filter(Boolean)', 'a.slice(1)', 'a.concat(a, 1)', 'a.splice(1, 2)', '[...a, ...a]', '[a.push(1), a.push(a.length), a.push(2)]', 'a.flat()')}, a];`);
      run(`const m = new Map(), keys = [${some(40, value)}, "k".repeat(600) + "j".repeat(9000), ("k".repeat(600) + "j".repeat(9000)).toLowerCase()];
        keys.forEach((k, i) => (i % 5 === 4 ? m.delete(keys[i >> 1]) : m.set(k, i))); return [m.size, keys.map((k) => m.get(k)), m.has(0), m.has("a" + keys.length)];`);
    }
  },
  texts() {
    for (let i = 0; i < 150; i++) {
      const [a, b, number] = [quote(word()), quote(word()), quote(decimal())];
      run(`const s = ${a}; return [s.split(${pick('","', '"a"', '"é"', '""', '"ab"')}, ${pick('undefined', 'undefined', 0, 2, -1)}), s.toUpperCase(), s.toLowerCase(),
        s.slice(${below(4)}, ${below(20)}), s[${below(4)}], s.charCodeAt(${below(9) - 1}), s.codePointAt(${below(9)}), s < ${b}, s + "x" === ${a} + "x", [...s].sort(),
        \`\${s}\${${integer()}}-\${s.repeat(${pick(1, 9, 30)})}\${${pick(1.5, b, 'null')}}\`, s.indexOf(${b}[0]), Buffer.from(s).indexOf(Buffer.from(","), ${below(5)})];`);
      run(`const s = ${number}; return [Number(s), parseFloat(s), parseInt(s), \`\${parseFloat(s)}\`, String(${integer()} / ${pick(10, 100, 1e6, 1e7, 3, -8)}), JSON.stringify([parseFloat(s)])];`);
      run(`return JSON.parse(${quote(pick(decimal().trim(), `"${word()}"`, quote({ [word()]: [word(), integer()] })))});`);
      run(`return JSON.stringify([${some(3, () => pick(record, value, () => '{ toJSON: (key) => key }')())}], ${pick('null', 'null', '(key, v) => (typeof v === "number" ? key : v)')}, ${pick(0, 1)});`);
    }
  },
  patterns() {
    const tamperings = ['', '', '', '', '', 'r.lastIndex = 2;', 'r.exec = () => null;', 'Object.defineProperty(r, "lastIndex", { writable: false });',
      'RegExp.prototype.exec = function (s) { calls++; return exec.call(this, s); };'];
    for (let i = 0; i < 400; i++) {
      const source = regexp();
      const use = pick('r.test(s)', 'r.exec(s)', 's.match(r)', 's.split(r)', 's.split(r, 2)', 's.replace(r, "-")', 's.replace(r, "")', 's.replace(r, "[$&]")', 's.search(r)', 'r.flags');
      run(`const r = ${source}, s = ${quote(word())}, { exec } = RegExp.prototype; let calls = 0; /(q)/.test("q");
        try { ${pick(...tamperings)} return [${use}, r.lastIndex, calls, ${use.includes('split') ? 0 : 'RegExp.$1, RegExp.lastMatch'}]; } finally { RegExp.prototype.exec = exec; }`);
    }
  },
  async promises() {
    for (let i = 0; i < 40; i++) {
      const awaited = () => pick('1', 'Promise.resolve(2)', 'Promise.reject(3)', '{ then(f) { f(4); } }', 'new Promise((f) => queueMicrotask(() => f(5)))', '(async () => 6)()');
      const source = `const out = []; return Promise.all([${some(4, (n) => `(async () => { ${some(4, () => `try { out.push(${n}, await ${awaited()}); } catch (e) { out.push(-e); }`).join(' ')} })()`)}]).then(() => out);`;
      print(`${source} => ${await new Function(source)()}`);
    }
  },
  paths() {
    process.cwd = () => '/home/a';
    for (let i = 0; i < 150; i++) {
      for (const name of ['join', 'resolve']) run(`return path.${name}(${[file(), ...some(2, () => quote(text(3, '/', '..', '.', 'a')))].reverse()});`);
      run(`const f = ${file()}; return [path.normalize(f), path.isAbsolute(f), path.dirname(f), path.basename(f), path.extname(f), path.parse(f),
        path.basename(f, ${pick('".js"', '"a"', '""', '"/a"', '"b.c"')}), path.relative(f, ${file()})];`);
    }
  },
  console() {
    const printed = () => (below(9) ? value().toString().replace('(() => 1)', '1') : pick('"%s"', '"100%"', '"€%d"', '1e21', '"x".repeat(9000) + "y".repeat(600)'));
    for (let i = 0; i < 200; i++) new Function(`console.${pick('log', 'log', 'log', 'log', 'log', 'info', 'group', 'groupEnd', 'groupEnd')}(${some(4, printed)})`)();
  },
  files() {
    for (let i = 0; i < 25; i++) {
      const name = `file${i}`;
      fs.writeFileSync(name, Buffer.concat(some(4, () => Buffer.from(pick('plain text\n', word(), '\ufeff', [0xff], [0xe2, 0x82], [0])))));
      fs.utimesSync(name, below(1e9), below(1e9) + pick(0, 0.25));
      const stats = fs.statSync(name);
      const fd = fs.openSync(name);
      fs.readSync(fd, Buffer.alloc(1 + below(3)));
      print(show([fs.readFileSync(name, pick('utf8', 'utf-8', { encoding: 'utf8' }, 'latin1')), fs.readFileSync(fd, 'utf8'), stats.size, stats.mtimeMs, +stats.mtime, stats.isFile()]));
      fs.closeSync(fd);
    }
    fs.mkdirSync('folder');
    for (const name of ['folder', 'missing', 'file0\0', '']) print(outcome(() => fs.readFileSync(name, 'utf8')));
    print(fs.readdirSync('.', { withFileTypes: true }).map((entry) => `${entry.name} ${entry.isDirectory()}`).sort());
  },
  async lines() {
    for (let i = 0; i < 12; i++) {
      const chunks = some(4, () => Buffer.from(`${text(6, 'a', 'é', '\n', '\r\n')}${'line\n'.repeat(pick(0, 3, 1023, 1025, 2500))}`));
      const lines = readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
      const stop = pick(Infinity, Infinity, below(2000));
      let [count, heard, sum] = [0, 0, 0];
      if (below(4) === 0) lines.on('line', () => heard++);
      for await (const line of lines) {
        sum = (sum * 31 + line.length) % 1000003;
        if (++count === stop) break;
        if (count % 700 === 0) await new Promise(setImmediate);
      }
      print(`${count} ${sum} ${stop === Infinity && heard}`);
    }
  },
};

topics[process.argv[2]]();
