// Comparators that never return 0, return booleans or are random give V8's order.
let seed = 7;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const digest = (items) => require('crypto').hash('md5', items.map((item) => item.id).join());
const comparators = [
  (a, b) => (a.key > b.key ? 1 : -1),
  (a, b) => (a.key < b.key ? 1 : -1),
  (a, b) => (a.key < b.key ? -1 : 1),
  (a, b) => (a.key >= b.key ? -1 : 1),
  (a, b) => a.key > b.key,
  (a, b) => b.key - a.key,
];
for (const length of [2, 5, 63, 64, 65, 700, 2500]) {
  const rows = Array.from({ length }, (_, id) => ({ id, key: Math.floor(random() * 9) }));
  for (const compare of comparators) console.log(length, digest(rows.toSorted(compare)), digest([...rows].sort(compare)));
}
console.log([...'abcdefghijklmnopqrstuvwxyz'].sort(() => random() - 0.5).join(''));
console.log([3, NaN, 1, 2, NaN, 0].sort((a, b) => a - b));
console.log([3, , 1, undefined, 2].sort((a, b) => a - b), [3, , 1].toSorted((a, b) => a - b), [, ,].sort(() => 0));
console.log([].sort.call({ 0: 'b', 2: 'a', length: 3 }, (a, b) => (a > b ? 1 : -1)));
const untouched = [2, 3, 1];
try {
  untouched.sort((a, b) => BigInt(a - b));
} catch (error) {
  console.log(error.name, untouched);
}
