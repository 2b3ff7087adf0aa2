const { SourceMap } = require('module');
const { checkServerIdentity } = require('tls');
const { MIMEType } = require('util');

for (const text of [' Text/HTML ; Charset="utf\\-8"x; a=b ;a=c;d;e=;f=""', 'a/b;x="é;"', 'text', 'a b/c', 'a/']) {
  try { console.log(`${new MIMEType(text)}`, [...new MIMEType(text).params]); } catch ({ message }) { console.log(message); }
}
const type = new MIMEType('a/b');
type.subtype = 'JSON';
type.params.set('q', 'x "y"');
console.log(JSON.stringify(type), type.essence, type.params.get('z'));

const map = new SourceMap({ version: 3, sources: ['a.ts'], names: ['n'], mappings: 'EAAA,IAgBIA;;AADJ;' });
console.log([[0, 0], [0, 7], [1, 0], [2, 3]].map(([line, column]) => map.findEntry(line, column)), map.findOrigin(1, 8));

const certificate = { subject: { CN: 'cn.example' }, subjectaltname: 'DNS:*.shop.example, DNS:Plain.example, DNS:*.example, IP Address:10.0.0.1' };
for (const host of ['a.shop.example', 'a.b.shop.example', 'PLAIN.example.', 'cn.example', '10.0.0.1', '10.0.0.2']) console.log(checkServerIdentity(host, certificate)?.message);
console.log(checkServerIdentity('cn.example', { subject: certificate.subject }), checkServerIdentity('x', { subject: certificate.subject }).reason, checkServerIdentity('x', {}).reason);
