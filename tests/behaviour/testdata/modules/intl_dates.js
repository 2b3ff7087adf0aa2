const date = new Date('2024-07-05T00:04:05.678Z');
for (const locale of ['en-US', 'en-GB', 'en-CA', 'en-AU', 'de', 'fr', 'es', 'pt-PT', 'sv-SE', 'da', 'nb-NO', 'fi', 'cs', 'ru']) {
  for (const options of [
    {}, { hour12: false }, { hour12: true }, { month: 'long' }, { weekday: 'short', month: 'short', day: '2-digit' },
    { year: 'numeric', month: 'long', day: 'numeric', hour: '2-digit', minute: '2-digit' },
    { minute: '2-digit', second: '2-digit', fractionalSecondDigits: 2 }, { hour: 'numeric', dayPeriod: 'long' },
    { dateStyle: 'full', timeStyle: 'full' }, { dateStyle: 'short', timeStyle: 'short', hourCycle: 'h23' },
  ]) {
    console.log(locale, date.toLocaleString(locale, { timeZone: 'UTC', ...options }));
  }
}
const format = new Intl.DateTimeFormat('en', { year: '2-digit', month: 'short', hour: 'numeric', timeZone: 'utc' });
console.log(JSON.stringify([format.formatToParts(date), format.resolvedOptions()]));
console.log(new Date(NaN).toLocaleDateString());
