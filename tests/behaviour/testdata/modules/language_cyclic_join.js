const list = [1, 2];
list.push(list, [3, list]);
console.log(list.join('-'), String(list), `${[list, list]}`, list.toLocaleString());
const failing = [1, { toString() { throw new Error('no text'); } }];
try {
  failing.join();
} catch (error) {
  console.log(error.message);
}
failing[1] = 2;
console.log(failing.join(), Array.prototype.join.call('abc', '+'));
