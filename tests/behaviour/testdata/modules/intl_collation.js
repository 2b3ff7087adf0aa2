const words = ['a', 'B', 'b', 'A', 'ä', 'å', 'z', 'ø', 'é', 'e', 'ch', 'h', 'ñ', 'nz', 'ł', 'm', 'я', '_x', '-x', '.x', 'x y', 'xa',
  'f10', 'f9', 'f09', 'f0', '', '$', '~', '🤖', '🚀', 'côte', 'coté', 'ß', 'ss'];
for (const locale of ['en', 'de-u-co-phonebk', 'fr-CA', 'es', 'sv', 'da', 'nb', 'fi', 'pl', 'cs', 'ru']) {
  console.log(locale, words.toSorted(new Intl.Collator(locale).compare).join());
}
const options = {};
for (const change of [{ numeric: true }, { caseFirst: 'upper' }, { ignorePunctuation: true }, { sensitivity: 'base' }, { sensitivity: 'accent' }, { sensitivity: 'case' }]) {
  Object.assign(options, change);
  console.log(words.toSorted((a, b) => a.localeCompare(b, undefined, options)).join());
}
console.log('a'.localeCompare('B'), '1'.localeCompare(1), 'é'.localeCompare('e\u0301'), 'i'.toLocaleUpperCase('tr'), 'É'.toLocaleLowerCase());
