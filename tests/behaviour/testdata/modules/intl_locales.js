const attempt = (read) => { try { return JSON.stringify(read()); } catch (error) { return error.name; } };
const TAGS = `en-US en-GB de ar-EG fa he zh-TW ja th-TH hi pt-BR xx EN-latn-us iw sh cmn de-DD hy-SU art-lojban de-1996-1901 en-u-fw-sat en-u-rg-gbzzzz
  en-u-ca-iso8601 en-u-nu-arab-kn-true-ca-islamicc en-z-zz-a-aa-x-u-ca en_US de-1996-1996 e`.split(/\s+/);
for (const tag of TAGS) {
  console.log(tag, attempt(() => {
    const locale = new Intl.Locale(tag);
    const { baseName, script, region, numeric, weekInfo, textInfo, hourCycles, calendars, numberingSystems, collations } = locale;
    const tags = [locale, locale.maximize(), locale.minimize()].join(' ');
    return [tags, baseName, script, region, numeric, Object.values(weekInfo), textInfo.direction, hourCycles, calendars[0], numberingSystems, collations.length];
  }));
}
for (const options of [{ region: 'gb', hourCycle: 'h23' }, { language: 'sr', script: 'latn', numeric: true }, { region: 'England' }, { caseFirst: 'yes' }]) {
  console.log(attempt(() => `${new Intl.Locale('en-US-u-hc-h12', options)}`));
}
console.log(new Intl.Locale('pt-PT').timeZones, new Intl.Locale('pt').timeZones, new Intl.Locale('en'), attempt(() => new Intl.Locale()));
console.log(['de', 'en'].map((tag) => [(1234.5).toLocaleString(new Intl.Locale(tag)), (1234.5).toLocaleString([new Intl.Locale(tag)])]));

const CODES = {
  region: 'US GB 419 UK QQ U', language: 'en-GB zh-Hant zh-Hant-TW de-1996 iw en-MM xx-US en_US', script: 'Latn Hans Xxxx', currency: 'usd QQQ',
  calendar: 'gregory roc foo', dateTimeField: 'weekOfYear dayPeriod week',
};
for (const locale of ['en', 'de', 'zh']) {
  for (const [type, codes] of Object.entries(CODES)) {
    for (const options of [{}, { style: 'short', fallback: 'none', languageDisplay: 'standard' }]) {
      const names = new Intl.DisplayNames(locale, { type, ...options });
      console.log(codes.split(' ').map((code) => attempt(() => names.of(code))).join());
    }
  }
}
console.log(new Intl.DisplayNames('fr-CA', { type: 'language' }).resolvedOptions(), attempt(() => new Intl.DisplayNames('en')));
