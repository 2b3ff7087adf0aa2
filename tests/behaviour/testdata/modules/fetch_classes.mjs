const attempt = async (f) => { try { console.log(await f()); } catch (e) { console.log(`${e.name}: ${e.message}`); } };
const h = new Headers({ B: ' 1 ', a: '2' });
h.append('Set-Cookie', 'x=1'); h.append('set-cookie', 'y=2'); h.append('b', '3');
console.log(h, [...h], h.getSetCookie(), h.has('A'), h.get('none'), String(h), String(h.keys()), [...new Headers(h).values()]);
for (const f of [() => h.set('a b', '1'), () => h.set('a', '1\n2'), () => h.set('a', '€'), () => h.append('a'), () => new Headers([['a']]),
  () => Response.error().headers.set('a', 'b'), () => new Response('', { status: 99 }), () => new Response('x', { status: 204 }),
  () => new Request('/a'), () => new Request('http://a/', { body: 'x' }), () => new Request('http://a/', { method: 'connect' }),
  () => new Request('http://u:p@a/'), () => new Request('http://a/', { method: 'POST', body: new ReadableStream() }),
  () => Response.json(undefined), () => Response.redirect('http://a/', 200), () => new Response('a').formData(),
  () => new Response('--x', { headers: { 'content-type': 'multipart/form-data; boundary=x' } }).formData(),
  () => new Response(ReadableStream.from(['text'])).text(), () => new FormData().append('a', 'b', 'c')]) await attempt(f);

const form = new FormData();
form.append('naïve "q"', 'one\ntwo'); form.append('n', 1); form.append('n', 2); form.append('empty', '');
console.log(form);
form.set('n', 3); form.append('file', new Blob([new Uint8Array([0, 255, 13, 10])], { type: 'a/b' }), 'é.bin');
const posted = new Request('http://a/p?q#f', { method: 'post', body: form });
const copy = posted.clone();
console.log(posted.method, posted.url, JSON.stringify((await copy.text()).replace(/-+formdata-undici-\d+/g, 'B')), copy.bodyUsed, posted.bodyUsed);
const moved = new Request(posted, { redirect: 'manual' });
for (const [name, value] of await moved.formData()) console.log(name, value.name ? [value.name, value.type, new Uint8Array(await value.arrayBuffer())] : [value]);
console.log(posted.bodyUsed, moved.redirect);
await attempt(() => posted.text());
await attempt(() => posted.clone());

const streamed = new Response((async function* () { yield 'é'; yield new Uint8Array([33]); })());
console.log(await Promise.all([streamed.clone().text(), streamed.bytes()]), streamed.body.locked);
const plain = new Response('\ufeffabc');
for await (const chunk of plain.clone().body) console.log(chunk);
console.log(plain.headers.get('content-type'), (await plain.clone().blob()).type, await plain.text(), plain.bodyUsed, plain.body.locked);
console.log([...await new Response(new URLSearchParams({ a: 'b c' })).formData()], await Response.json({ a: 1 }, { status: 404 }).json());
console.log(Response.redirect('http://a/b', 307), await new Response().text());
const controller = new AbortController();
const followed = new Request('http://a/', { signal: controller.signal }).clone();
controller.abort('why');
console.log(followed.signal.reason, followed.mode, followed.referrer, followed.body);
