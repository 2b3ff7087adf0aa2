import * as jose from 'jose';
for (const alg of ['EdDSA', 'ES384']) {
  const { publicKey, privateKey } = await jose.generateKeyPair(alg);
  const token = await new jose.SignJWT({ alg }).setProtectedHeader({ alg }).sign(privateKey);
  console.log((await jose.jwtVerify(token, await jose.importJWK(await jose.exportJWK(publicKey), alg))).payload);
}
for (const [alg, enc] of [['RSA-OAEP-256', 'A256GCM'], ['ECDH-ES+A128KW', 'A128CBC-HS256']]) {
  const { publicKey, privateKey } = await jose.generateKeyPair(alg);
  console.log((await jose.jwtDecrypt(await new jose.EncryptJWT({ enc }).setProtectedHeader({ alg, enc }).encrypt(publicKey), privateKey)).payload);
}
