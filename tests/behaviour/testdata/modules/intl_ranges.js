const show = (parts) => parts.map(({ type, value, source }) => `${type}:${source}:${value}`).join('|');
const start = Date.UTC(2024, 6, 5, 9, 4, 5);
const DATES = [
  {}, { dateStyle: 'medium' }, { dateStyle: 'full', timeStyle: 'short' }, { timeStyle: 'long' }, { month: 'long' }, { day: 'numeric' },
  { month: 'short', day: '2-digit' }, { year: 'numeric', month: 'long' }, { hour: 'numeric', minute: 'numeric', hourCycle: 'h23' },
];
const NUMBERS = [
  {}, { style: 'percent' }, { style: 'currency', currency: 'USD' }, { style: 'currency', currency: 'EUR', currencyDisplay: 'name' },
  { style: 'unit', unit: 'day', unitDisplay: 'long' }, { notation: 'compact' }, { notation: 'scientific' },
];
for (const locale of ['en-US', 'de', 'ru', 'ja']) {
  for (const options of DATES) {
    const format = new Intl.DateTimeFormat(locale, { timeZone: 'UTC', ...options });
    console.log([0, 2e3, 36e5, 3e7, 2e8, 4e9, 4e10].map((later) => format.formatRange(start, start + later)).join(' | '));
  }
  for (const options of NUMBERS) {
    const format = new Intl.NumberFormat(locale, options);
    console.log([[0, 1], [3, 5], [2, 2], [-5, 3], [2e6, 3e6]].map(([low, high]) => format.formatRange(low, high)).join(' | '));
  }
  console.log(new Intl.PluralRules(locale).selectRange(0, 1), new Intl.PluralRules(locale, { type: 'ordinal' }).resolvedOptions().pluralCategories);
}
const dates = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' });
const numbers = new Intl.NumberFormat('en', { style: 'unit', unit: 'meter' });
console.log([dates.formatRangeToParts(start, start + 2e8), dates.formatRangeToParts(start, start), numbers.formatRangeToParts(1, 2.5), numbers.formatRangeToParts(1, 1)].map(show).join('\n'));
for (const format of [dates, numbers]) {
  for (const ends of [[1], [1, NaN]]) {
    try { format.formatRange(...ends); } catch (error) { console.log(error.name); }
  }
}
