const crypto = require('crypto'), jwt = require('jsonwebtoken');
console.log(jwt.sign({ id: 1, iat: 1 }, 'secret'));
for (const [algorithm, ...kind] of [['RS256', 'rsa', { modulusLength: 2048 }], ['PS384', 'rsa', { modulusLength: 2048 }], ['ES256', 'ec', { namedCurve: 'P-256' }]]) {
  const { publicKey, privateKey } = crypto.generateKeyPairSync(...kind);
  console.log(jwt.verify(jwt.sign({ algorithm, iat: 1 }, privateKey, { algorithm }), publicKey.export({ type: 'spki', format: 'pem' })));
}
