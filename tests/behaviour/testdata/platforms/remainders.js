// Remainders of integers, doubles and BigInts, and the conversions that are built on them.
const values = Array.from({ length: 200 }, (_, i) => (-1) ** i * (((i * 2654435761) % 2 ** ((i % 50) + 1)) + 1));
const results = [];
for (const a of values) {
  for (const b of values.filter((_, i) => i % 7 === 0)) results.push(a % b, BigInt(a) ** 3n % BigInt(b));
  results.push(a.toString(7), new Date(a).toISOString(), (BigInt(a) ** 5n).toString(36));
}
console.log(results.length, require("crypto").createHash("sha256").update(results.join()).digest("hex"));
