// Training for the profile: algorithms written out, with loops, classes, recursion and arithmetic.
'use strict';

class Heap {
  #items = [];

  constructor(isBefore) {
    this.isBefore = isBefore;
  }

  get size() { return this.#items.length; }

  add(item) {
    const items = this.#items;
    for (let at = items.push(item) - 1, up; at > 0 && this.isBefore(items[at], items[up = (at - 1) >> 1]); at = up) [items[at], items[up]] = [items[up], items[at]];
  }

  take() {
    const items = this.#items;
    const first = items[0];
    const last = items.pop();
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && this.isBefore(items[child + 1], items[child])) child++;
      if (!this.isBefore(items[child], last)) break;
      items[at] = items[child];
    }
    if (items.length > 0) items[at] = last;
    return first;
  }
}

function* neighbours(x, y, size) {
  for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) if (x + dx >= 0 && y + dy >= 0 && x + dx < size && y + dy < size) yield { x: x + dx, y: y + dy };
}

function cheapestRoute(size) {
  const open = new Heap((a, b) => a.cost < b.cost);
  const costs = {};
  for (open.add({ x: 0, y: 0, cost: 0 }); open.size > 0;) {
    const { x, y, cost } = open.take();
    if (`${x},${y}` in costs) continue;
    costs[`${x},${y}`] = cost;
    for (const next of neighbours(x, y, size)) open.add({ ...next, cost: cost + 1 + ((next.x * 7) ^ (next.y * 13)) % 9 });
  }
  return costs[`${size - 1},${size - 1}`];
}

function editDistance(a, b) {
  let above = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
    above = row;
  }
  return above.at(-1);
}

function queens(size, row = 0, columns = 0, left = 0, right = 0) {
  if (row === size) return 1;
  let count = 0;
  for (let bit = 1; bit < 1 << size; bit <<= 1) {
    if (((columns | left | right) & bit) === 0) count += queens(size, row + 1, columns | bit, (left | bit) << 1, (right | bit) >>> 1);
  }
  return count;
}

function fitLine(count, rounds) {
  const xs = Float64Array.from({ length: count }, (_, i) => i / count);
  const ys = xs.map((x) => 3 * x - 1 + Math.sin(x * 40) / 10);
  let slope = 0.5;
  let base = 0.5;
  while (rounds-- > 0) {
    for (let i = 0; i < count; i++) {
      const error = slope * xs[i] + base - ys[i];
      if (Math.abs(error) > 1e-3) slope -= 0.01 * error * xs[i];
      base -= error / 100;
    }
  }
  return [slope, base];
}

const tree = (depth) => (depth === 0 ? null : { left: tree(depth - 1), right: tree(depth - 1), weight: depth * 1.5 });
const weigh = (node) => (node ? node.weight + weigh(node.left) + weigh(node.right) : 0);
const choose = (n, k) => (k === 0 || k === n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k));

let factorial = 1n;
for (let n = 1n; n < 400n; n++) factorial *= n;
console.log(cheapestRoute(45), editDistance(String(queens), String(fitLine)), queens(9), fitLine(500, 200), weigh(tree(15)), choose(19, 9), String(factorial).length);
