import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

const site = process.env.SITE;
const { protocol, host } = new URL(site);
const get = async (path, init) => (await fetch(site + path, init)).text();

let response = await fetch(`${site}/echo?a=%2F+b#c`, { method: 'POST', body: 'é', headers: { 'X-Tag': 't', 'Host': 'other.invalid' } });
let echo = await response.json();
assert.deepEqual([response.status, response.statusText, response.url, response.headers.getSetCookie()], [200, 'OK', `${site}/echo?a=%2F+b`, ['a=1', 'b=2']]);
assert.deepEqual([echo.method, echo.url, echo.body, echo.headers['x-tag'], echo.headers.host], ['POST', '/echo?a=%2F+b', 'é', 't', host]);
const form = new FormData();
form.append('file', new Blob(['data']), 'a.txt');
echo = JSON.parse(await get('/echo', { method: 'PUT', body: form }));
assert.equal(await (await new Response(echo.body, { headers: echo.headers }).formData()).get('file').text(), 'data');
assert.equal((await fetch(`${site}/status/204`)).body, null);
assert.equal((await fetch(`${site}/orders`, { method: 'HEAD' })).headers.get('content-length'), '48');
assert.equal(await (await fetch('data:text/plain;base64,aGk=')).text(), 'hi');
assert.equal((await get('/bytes/3000000')).length, 3000000);
for (const coding of ['gzip', 'deflate', 'br']) assert.equal(await get(`/encoded/${coding}`), 'packed '.repeat(1000));

for (const [code, method, body] of [[302, 'GET', ''], [303, 'GET', ''], [307, 'POST', 'kept']]) {
  response = await fetch(`${site}/redirect/${code}?to=/echo`, { method: 'POST', body: 'kept' });
  echo = await response.json();
  assert.deepEqual([response.redirected, response.url, echo.method, echo.body], [true, `${site}/echo`, method, body]);
}
assert.equal((await fetch(`${site}/redirect/301?to=/echo`, { redirect: 'manual' })).headers.get('location'), '/echo');
await assert.rejects(get('/redirect/301?to=/echo', { redirect: 'error' }), (error) => error.cause.message === 'unexpected redirect');
await assert.rejects(get('/redirect/302'), (error) => error.cause.message === 'redirect count exceeded');
await assert.rejects(fetch(`${protocol}//${process.env.CLOSED}`), (error) => error.message === 'fetch failed' && error.cause.code === 'ECONNREFUSED');
await assert.rejects(get('/cut'), { name: 'TypeError', message: 'terminated' });
await assert.rejects(get('/hang', { signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' });
const controller = new AbortController();
response = await fetch(`${site}/download/never/2`, { signal: controller.signal });
setTimeout(() => controller.abort(), 1);
await assert.rejects(response.text(), { name: 'AbortError' });

const lines = (await fetch(`${site}/download/down/2`)).body.pipeThrough(new TextDecoderStream()).getReader();
assert.equal((await lines.read()).value, 'first\n');
await get('/meet/down/2');
assert.equal((await lines.read()).value, 'second\n');
async function* parts() {
  yield Buffer.from('a');
  await get('/meet/up/2');
  yield Buffer.alloc(1000000);
}
assert.equal(await get('/upload/up/2', { method: 'POST', body: parts(), duplex: 'half' }), '1000001');
assert.deepEqual(await Promise.all(Array.from({ length: 8 }, () => get('/meet/all/8'))), Array(8).fill('met'));
// More than can be open at once, and none of them read.
if (protocol === 'http:') assert.ok((await Promise.all(Array.from({ length: 150 }, () => fetch(`${site}/orders`)))).every(({ ok }) => ok));

const http = await import(`node:${protocol.slice(0, -1)}`);
const answer = async (request) => (await once(request, 'response'))[0];
response = await answer(http.request(`${site}/echo`, { method: 'post', auth: 'a:b', headers: { 'X-Tag': ['t', 'u'] } }).end('é'));
echo = await json(response);
assert.deepEqual([response.statusCode, response.headers['set-cookie'], response.complete], [200, ['a=1', 'b=2'], true]);
assert.deepEqual([echo.method, echo.body, echo.headers['x-tag'], echo.headers.authorization], ['POST', 'é', 't, u', 'Basic YTpi']);
assert.equal((await text(await answer(http.get(`${site}/bytes/1000000`)))).length, 1000000);
let request = http.request(`${site}/upload/up/2`, { method: 'PUT' });
[response] = await Promise.all([answer(request), pipeline(Readable.from(parts()), request)]);
assert.equal(await text(response), '1000001');
request = http.request(`${site}/echo`, { method: 'PUT', headers: { Expect: '100-continue' } }).on('continue', () => request.end('late'));
assert.equal((await json(await answer(request))).body, 'late');
await assert.rejects(text(await answer(http.get(`${site}/cut`))), { code: 'ECONNRESET' });
await assert.rejects(answer(http.get(`${protocol}//${process.env.CLOSED}`)), { code: 'ECONNREFUSED' });
await assert.rejects(answer(http.get(`${site}/hang`, { signal: AbortSignal.timeout(20) })), { name: 'AbortError' });
request = http.get(`${site}/hang`, { timeout: 20 }).on('timeout', () => request.destroy());
await assert.rejects(answer(request), { message: 'socket hang up' });
const events = [];
request = http.get(`${site}/orders`, (res) => res.on('data', () => events.push('data')).on('end', () => events.push('end')));
for (const name of ['socket', 'finish', 'response']) request.prependListener(name, () => events.push(name));
await once(request, 'close');
assert.deepEqual(events, ['socket', 'finish', 'response', 'data', 'end']);
console.log('ok');
