// Integer loops: Collatz chains, a sieve and a rolling checksum.
function longestChain(limit) {
  let best = 0;
  for (let start = 1; start < limit; start++) {
    let n = start;
    let steps = 0;
    while (n !== 1) {
      n = n % 2 === 0 ? n / 2 : 3 * n + 1;
      steps++;
    }
    if (steps > best) best = steps;
  }
  return best;
}

function countPrimes(limit) {
  const prime = new Array(limit).fill(true);
  let count = 0;
  for (let i = 2; i < limit; i++) {
    if (!prime[i]) continue;
    count++;
    for (let j = i * 2; j < limit; j += i) prime[j] = false;
  }
  return count;
}

function checksum(count) {
  let total = 0;
  for (let i = 0; i < count; i++) total = (total * 31 + (i ^ (i >> 3))) & 0xffffff;
  return total;
}

console.log(longestChain(4500), countPrimes(200000), checksum(300000));
