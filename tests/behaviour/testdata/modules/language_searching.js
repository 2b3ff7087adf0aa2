// Searches in narrow and wide strings, for generated patterns and needles.
const { createHash } = require('crypto');

let seed = 1;
const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length];
const several = (counts, make) => Array.from({ length: pick(counts) }, make).join('');

const atom = () => pick(['a', 'b', '.', '\\d', '\\w', '\\s', '\\S', '[^a]', '[a-c1é]', '[^]', '\\u20ac', '(a)', '(?:ab)', '(\\d+)']);
const term = () => pick(['', '', '', '', '', '', '^', '\\b', '(?=a)', '(?<=b+)', 'b|']) + atom() + pick(['', '', '+', '*', '?', '{2}', '{1,3}', '+?']);

for (const alphabet of [[...'aab1 \nAé'], [...'aab1 \n€\uffff\u2028']]) {
  const text = () => several([0, 1, 7, 8, 9, 30], () => pick(alphabet));
  for (const flags of ['', 'g', 'm', 'y', 'i', 's', 'gu']) {
    const hash = createHash('sha1');
    for (let i = 0; i < 150; i++) {
      const pattern = new RegExp(several([1, 2, 3], term), flags);
      const subject = text();
      hash.update(JSON.stringify([subject.match(pattern), subject.search(pattern), subject.split(pattern)]));
    }
    console.log(flags, hash.digest('hex').slice(0, 12));
  }
  const found = Array.from({ length: 1000 }, () => {
    const subject = text();
    const needle = several([0, 1, 2], () => pick([...alphabet, '€']));
    const from = pick([0, 0, 3, 8, 100]);
    return [subject.indexOf(needle, from), subject.lastIndexOf(needle), subject.includes(needle, from), subject.split(needle).length];
  });
  console.log(createHash('sha1').update(found.join()).digest('hex').slice(0, 12));
}
