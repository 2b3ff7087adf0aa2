const digest = (items) => items.reduce((sum, item) => (sum * 31 + item.id) % 1000003, 0);
const comparators = [(a, b) => a.key - b.key, (a, b) => (a.key > b.key ? 1 : -1), (a, b) => (a.key < b.key ? -1 : 1), (a, b) => a.key > b.key];
for (const length of [0, 1, 2, 63, 64, 65, 129, 449, 513, 3000]) {
  const items = Array.from({ length }, (_, id) => ({ id, key: (id * id * 7919) % 37 }));
  console.log(length, comparators.map((compare) => digest(items.toSorted(compare))));
}
const items = Array.from({ length: 300 }, (_, id) => ({ id: (id * 7) % 300 }));
let calls = 0;
try {
  items.sort((a, b) => {
    if (++calls === 400) throw new Error('stop');
    return a.id - b.id;
  });
} catch (error) {
  console.log(error.message, calls, digest(items));
}
