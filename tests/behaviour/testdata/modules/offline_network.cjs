const dns = require('dns'), http = require('http'), http2 = require('http2'), https = require('https'), net = require('net'), tls = require('tls');
const { PassThrough } = require('stream');
const attempt = (f) => { try { return f(); } catch (error) { return `${error.code}: ${error.message}`; } };

const list = new net.BlockList();
list.addAddress('1.2.3.4');
list.addRange('10.0.0.1', '10.0.0.9');
list.addSubnet('192.168.1.77', 24);
list.addSubnet('2001:DB8:0:0::', 32, 'ipv6');
console.log(list.rules, ['1.2.3.4', '10.0.0.10', '192.168.1.1', 'x'].map((a) => list.check(a)),
  ['::ffff:1.2.3.4', '::ffff:102:304', '2001:db8::9', '::1'].map((a) => list.check(a, 'ipv6')));
for (const address of ['0:0:0:0:0:0:0:1', '1:0:0:2:0:0:0:3', '1:0:2:3:4:5:6:0', '::', '1::', '::FFFF:0102:0304', '1.2.3.4']) {
  console.log(attempt(() => new net.SocketAddress({ address, family: 'ipv6', port: 80 }).address));
}
console.log(new net.SocketAddress(), new net.Socket().pending, net.createServer().listening, new tls.TLSSocket() instanceof net.Socket);

for (const f of [() => http.validateHeaderName('a b'), () => http.validateHeaderValue('a', 'b\n'), () => http.validateHeaderValue('a'),
  () => http.validateHeaderName('X-Fine')]) console.log(attempt(f));
class Agent extends https.Agent {}
function Old() { http.Agent.call(this, { maxSockets: 3 }); }
require('util').inherits(Old, http.Agent);
console.log(new Agent({ keepAlive: true }).keepAlive, new Agent().protocol, new Old().maxSockets, http.globalAgent.getName({ host: 'h', port: 1 }));

function respond(method, handle) {
  const request = Object.assign(new http.IncomingMessage(), { method, httpVersionMajor: 1, httpVersionMinor: 1 });
  const response = Object.assign(new http.ServerResponse(request), { sendDate: false }), socket = new PassThrough();
  response.assignSocket(socket);
  http.createServer(handle).emit('request', request, response);
  return new Promise((resolve) => response.on('finish', () => resolve(console.log(JSON.stringify(`${socket.read()}`)))));
}

const packed = http2.getPackedSettings({ enablePush: false, maxFrameSize: 20000, headerTableSize: 1 });
console.log(packed, http2.getUnpackedSettings(packed), http2.getDefaultSettings().maxFrameSize, http2.constants.HTTP2_HEADER_PATH);
console.log(dns.NOTFOUND, dns.promises.TIMEOUT, dns.ADDRCONFIG, dns.getDefaultResultOrder(), tls.DEFAULT_MIN_VERSION);

(async () => {
  await respond('GET', (_, res) => res.setHeader('A', ['1', '2']).appendHeader('a', '3').end('héllo'));
  await respond('HEAD', (_, res) => res.end('dropped'));
  await respond('GET', (_, res) => {
    res.writeHead(404, { 'X-B': 1 }).write('ab');
    console.log(res.headersSent, attempt(() => res.setHeader('c', 'd')));
    res.end('c');
  });
  console.log(await dns.promises.lookup('::1'));
})();
