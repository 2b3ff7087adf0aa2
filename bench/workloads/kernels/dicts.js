// Objects, maps and sets: counting, grouping, look-ups and deletion.
function main() {
  const words = Array.from({ length: 20000 }, (_, i) => 'word' + ((i * 7919) % 5003));
  let total = 0;
  for (let round = 0; round < 2; round++) {
    const counts = {};
    for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
    const groups = new Map();
    words.forEach((word, i) => {
      if (!groups.has(i % 1009)) groups.set(i % 1009, []);
      groups.get(i % 1009).push(word);
    });
    const records = new Map(words.map((word, i) => [i, { name: word, count: counts[word] }]));
    for (let i = 0; i < words.length; i += 2) records.delete(i);
    const seen = new Set();
    for (const record of records.values()) {
      if (seen.has(record.name)) continue;
      seen.add(record.name);
      total += record.count;
    }
    total += Object.keys(counts).length + groups.size + seen.size;
  }
  console.log(total);
}

main();
