const calls = {
  max: (items) => Math.max(...items),
  push: (items) => [].push(...items),
  fromCharCode: (items) => String.fromCharCode.apply(null, items).length,
  rest: (items) => ((first, ...rest) => rest.length + rest.at(-1))(...items),
  arguments: (items) => (function () { return arguments.length; })(...items),
  bound: (items) => Math.min.bind(null, 5)(...items),
  splice: (items) => { const list = [1, 2]; list.splice(1, 0, ...items); return list.length; },
};
for (const length of [65535, 65537, 120000, 200000]) {
  const items = Array.from({ length }, (_, i) => i);
  for (const [name, call] of Object.entries(calls)) {
    try {
      console.log(length, name, call(items));
    } catch (error) {
      console.log(length, name, String(error));
    }
  }
}
