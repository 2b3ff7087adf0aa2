const url = require('url');
const querystring = require('querystring');
const show = (task) => {
  try {
    console.log(task());
  } catch (error) {
    console.log(error.name, error.code, error.message);
  }
};
const inputs = [
  'http://a.b', 'https://a.b:443/x/?q=a b&r=\'#h', 'HTTP://U:p%40@Bücher.de:080/a/../b c?é#`', 'http://1.2.3.4:8/%2e/x', 'http://0x7f.1/', 'http://a.1/', 'http://[::1]:9/',
  'http://a:99999/', '/p/q?x=1+2&x=%zz%C3', '//h/p', '../up', '?only', '#frag', '', 'mailto:a@b.c', 'file:///a/b', 'git+ssh://git@h.io/a.git', 'postgres://u:p@db:5432/x?ssl', '/a|b^c?d ',
];
for (const input of inputs) {
  show(() => new URL(input).href);
  show(() => { const u = new URL(input, 'https://me@base.io/d/e?f#g'); return [u.href, u.origin, u.host, u.pathname, u.search, u.hash, [...u.searchParams]].join(' '); });
  show(() => JSON.stringify(url.parse(input, true)));
  show(() => [url.resolve('http://a/b/c/d?q#f', input), url.resolve('x/y', input)].join(' '));
}
const u = new URL('http://a.b/?z=1&a=2&z=3');
u.searchParams.set('z', 'é ~*');
u.searchParams.sort();
Object.assign(u, { protocol: 'https', port: 8, pathname: 'a b', hash: 'h', username: 'm e' });
console.log(u, { u: { u } }, u.searchParams.keys(), u.searchParams.entries(), JSON.stringify(u), url.urlToHttpOptions(u));
u.search = 'n=1';
console.log(u.searchParams, new URLSearchParams({ a: [1, 2] }).toString(), url.parse('/a?b'));
show(() => new URLSearchParams([[1]]));
show(() => url.format({ protocol: 'https', hostname: 'h', port: 1, pathname: 'p', query: { a: [1, 2] } }));
show(() => url.format(new URL('http://a:b@測試.com/?q#h'), { unicode: true, auth: false, fragment: false }));
show(() => [url.pathToFileURL('/a b/#?%é~[^|]/').href, url.fileURLToPath('file:///a%20b'), url.domainToASCII('español.com'), url.domainToUnicode('xn--espaol-zwa.com')]);
show(() => url.fileURLToPath('http://a'));
show(() => [querystring.parse('a=1&a=2&b&=c&d=%zz+x&&'), querystring.parse('a:1;b:2', ';', ':', { maxKeys: 1 }), querystring.stringify({ a: [1, 'é'], b: null, c: {}, d: [] })]);
