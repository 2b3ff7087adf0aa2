const euros = { style: 'currency', currency: 'EUR' };
for (const locale of ['en-US', 'en-GB', 'en-IN', 'de-DE', 'de-CH', 'fr-FR', 'es-ES', 'it', 'pt-BR', 'nl', 'sv-SE', 'pl', 'ru']) {
  for (const options of [
    undefined, euros, { ...euros, currencyDisplay: 'name' }, { ...euros, currencyDisplay: 'code', currencySign: 'accounting' },
    { style: 'percent', minimumFractionDigits: 1, signDisplay: 'exceptZero' }, { notation: 'compact' },
    { notation: 'compact', compactDisplay: 'long' }, { notation: 'engineering' }, { maximumSignificantDigits: 2, useGrouping: false },
    { style: 'unit', unit: 'megabyte-per-second' }, { style: 'unit', unit: 'hour', unitDisplay: 'long' },
  ]) {
    console.log(locale, [0, 1, 1.005, -1234.5, 999999, 1234567n, NaN].map(new Intl.NumberFormat(locale, options).format).join(' | '));
  }
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  console.log(relative.format(-1, 'day'), relative.format(5, 'weeks'), new Intl.ListFormat(locale).format(['a', 'b', 'i']));
  console.log([0, 1, 2, 5, 1.5].map((n) => new Intl.PluralRules(locale).select(n)).join());
}
for (const roundingMode of ['ceil', 'floor', 'trunc', 'halfExpand', 'halfEven']) {
  console.log([0.5, 1.5, 2.5, -2.5, 0.04].toLocaleString('en', { roundingMode, maximumFractionDigits: 0 }));
}
console.log(JSON.stringify(new Intl.NumberFormat('de', euros).formatToParts(-1234.5)));
console.log(JSON.stringify(Intl.NumberFormat('en', euros).resolvedOptions()));
console.log((1234567).toLocaleString(), (2n ** 70n).toLocaleString('default'), Intl.getCanonicalLocales(['EN-us', 'zh-hant-tw']));
for (const [locale, options] of [['en_US'], ['en', { style: 'x' }], ['en', { style: 'currency' }], ['en', { maximumFractionDigits: 101 }]]) {
  try {
    (1).toLocaleString(locale, options);
  } catch (error) {
    console.log(`${error}`);
  }
}
