// BigInts against numbers of either sign and of other magnitudes.
const numbers = [-1e30, -100.5, -5.5, -5, -0.5, 0.5, 5.5, 100.5, 1e30];
for (const big of [-(2n ** 64n), -500n, -5n, 0n, 5n, 2n ** 64n]) {
  console.log(String(big), numbers.map((n) => [big < n, big >= n, n < big].map(Number).join('')).join(' '));
}
