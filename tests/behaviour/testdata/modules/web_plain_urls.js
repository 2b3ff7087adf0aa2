// Plain addresses, which skip the full parser, beside their near misses.
const hosts = ['a.b', 'a..b', 'a.b.', '_x-.y', '10.0.0.1', '010.0.0.1', '1.2.3', '256.1.1.1', 'a.0x', 'xn--', 'h:0080', 'h:0'];
const rests = ['', '?', '#', '/.a/..b', '/a/%2E%2e/b', '//a', '/a\\b', '/?a#b#c', '/?a b #c', '/%?%#%', '/[a]|?{`}|^#[|]'];
for (const host of hosts) console.log(URL.parse(`http://${host}/`)?.href);
for (const rest of rests) console.log(URL.parse(`wss://h${rest}`)?.href, URL.parse(rest, 'http://b/c?d#e')?.href);
