// The line that a stack gives for a statement, when the line before it made a call.
const bad = { get port() { throw new Error('no port'); }, * [Symbol.iterator]() { yield 1; throw new Error('no more'); } };
const cases = {
  named() {
    String(1);
    const { port } = bad;
  },
  later() {
    const {
      host = String(1),
      port: number,
    } = bad;
  },
  nothing() {
    String(1);
    const { port } = undefined;
  },
  nested() {
    const { a: {
      port } } = { a: bad };
  },
  rest() {
    String(1);
    const { ...all } = bad;
  },
  items() {
    String(1);
    const [first, second] = bad;
  },
  notIterable() {
    String(1);
    const [first] = 5;
  },
  assigned() {
    let port = String(1);
    ({ port } = bad);
  },
  parameter(first = String(1),
    { port } = bad) {},
  loop() {
    for (const item of bad) {
      String(item);
    }
  },
  spread() {
    String(1);
    const all = { ...bad };
  },
};
for (const [name, run] of Object.entries(cases)) {
  try {
    run();
  } catch (error) {
    console.log(name, error.stack.split('\n').find((line) => line.includes(`${name} (`)).match(/:(\d+):\d+\)$/)[1]);
  }
}
