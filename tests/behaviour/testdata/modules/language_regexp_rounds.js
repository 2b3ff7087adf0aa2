for (const repeat of ['+', '*', '?', '{2}', '{2,}', '{1,3}', '{0,3}', '+?', '*?', '{0}']) {
  for (const group of ['(?:(a)|b)', '((a)|(b))', '(?:(a)?b?)', '(?:(?<x>a)|b\\k<x>)', '(?:(?=(a))a|b)']) {
    const patterns = [`^${group}${repeat}c`, `(?<=^${group}${repeat})c`].map((source) => new RegExp(source));
    console.log(group + repeat, JSON.stringify(patterns.map((pattern) => ['abc', 'bac', 'aabc'].map((text) => pattern.exec(text)))));
  }
}
console.log([.../(z)((a+)?(b+)?(c))*/.exec('zaacbbbcac')], 'ab'.replace(/(?:(a)|b)+/, '[$1]'));
