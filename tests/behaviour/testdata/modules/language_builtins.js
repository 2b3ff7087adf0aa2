let hash = 0xcbf29ce484222325n;
for (const byte of Buffer.from('depot')) console.log(hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n));
console.log([0, 1, 31, 32, 33, 64, 96, 128].map((bits) => BigInt.asUintN(bits, -1n)), BigInt.asIntN(8, 255n));
console.log(1n.constructor === BigInt, Object(1n) instanceof BigInt, BigInt.name, ['1', '0x10'].map(BigInt), 'ab'.repeat(2));
for (const fail of [
  () => decodeURIComponent('100%'), () => decodeURI('%E0%A4%A'), () => encodeURIComponent('\ud800'), () => '#'.repeat(-3),
  () => BigInt('12x'), () => BigInt(1.5), () => BigInt(undefined), () => require('path').join(1),
]) {
  try {
    fail();
  } catch (error) {
    console.log(String(error), '|', error.stack.split('\n')[0]);
  }
}
Promise.any([Promise.reject(1)]).catch((error) => console.log(error.message, error.errors));
Promise.any([Promise.reject(1), 2]).then(console.log);
Promise.resolve().then(() => console.log('first')).then(() => console.log('second'));
