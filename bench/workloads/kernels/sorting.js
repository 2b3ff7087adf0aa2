// Sorting: numbers, strings, records by a key, and a merge sort written out.
function mergeSort(items) {
  if (items.length < 2) return items;
  const middle = items.length >> 1;
  const left = mergeSort(items.slice(0, middle));
  const right = mergeSort(items.slice(middle));
  const merged = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length) merged.push(left[i] <= right[j] ? left[i++] : right[j++]);
  return merged.concat(left.slice(i), right.slice(j));
}

function main() {
  const numbers = [];
  let state = 42;
  for (let i = 0; i < 24000; i++) {
    state = (state * 16807) % 2147483647;
    numbers.push(state % 1000000);
  }
  const words = numbers.map((n) => 'key' + n).sort();
  const records = numbers.slice(0, 12000).map((n) => ({ group: n % 100, score: n }));
  records.sort((a, b) => a.group - b.group || b.score - a.score);
  console.log([...numbers].sort((a, b) => a - b)[12000], words[12000], records[6000].score, mergeSort(numbers.slice(0, 6000))[3000]);
}

main();
