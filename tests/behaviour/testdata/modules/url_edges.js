const path = require('node:path');
const url = require('node:url');
const show = (call) => {
  try {
    console.log(call());
  } catch (error) {
    console.log(error.code, error.message);
  }
};

// Short lists are searched and long ones indexed. Both keep their order and their URL in step.
for (const count of [3, 30]) {
  const address = new URL('http://h/?a=%7e');
  const params = address.searchParams;
  for (let i = 0; i < count; i++) params.append(`k${i % 3}`, i % 6);
  params.delete('k0', '0');
  params.set('k1', 'x y');
  console.log(params.has('k1', 'x y'), params.has('k1', '1'), params.get('k0'), params.getAll('k2').join(), params.size, address.search);
  for (const [name, value] of params) params.delete(name, value);
  params.append('b', 'é');
  params.sort();
  address.hash = 'a b';
  console.log(address.href);
  params.append('lost', '');
  address.search = "?c='é'";
  console.log([...params], `${address}`);
}

for (const text of ['http://h/é/ a?é\t"#é` ', 'file:///a b/é', 'file:///c|/x', 'data:,é b?\'#', 'http://h/é/../b']) show(() => new URL(text).href);
for (const pathname of ['/é/{a}?', '/a/%2e%2e/b', 'a\\b']) show(() => Object.assign(new URL('http://h/'), { pathname }).href);
show(() => URLSearchParams.prototype.get.call({}, 'a'));
show(() => new URLSearchParams({ [Symbol.iterator]: 1 }));
show(() => new (class extends URL { get hostname() { return 'other'; } })('http://h/').host);
show(() => url.domainToASCII());
show(() => [url.domainToASCII('é.example'), url.domainToASCII('a@b')]);
show(() => url.urlToHttpOptions(Object.assign(new URL('http://h/'), { method: 'PUT' })).method);

for (const file of ['C:\\a b\\', '\\\\host\\share\\é', '\\\\host']) show(() => url.pathToFileURL(file, { windows: true }).href);
for (const href of ['file:///C:/a%20b', 'file://host/share', 'file:///a']) show(() => url.fileURLToPath(href, { windows: true }));
show(() => url.pathToFileURL('/a\bc').href);

show(() => url.parse('\bhttp://h/\0').href);
for (const pair of [['http://a/b', 'https:/c/d'], ['foo:a/b', '../c'], ['mailto:a@b?q', 'c@d']]) show(() => url.resolve(...pair));

show(() => [path.win32.join('up', '..', 'C:x'), path.win32.relative('\\\\host\\a', '\\\\host\\b')]);
for (const pattern of ['**/*.{js,ts}', 'src/+(a|b).ts', 'src/[!a].ts', '*']) {
  show(() => [path.matchesGlob('src/a.ts', pattern), path.matchesGlob('src/.a.ts', pattern), path.win32.matchesGlob('src\\a.ts', pattern)]);
}
show(() => path.matchesGlob('a', 1));
