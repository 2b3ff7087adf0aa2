const date = new Date(Date.UTC(2024, 6, 5, 12, 4, 5));
for (const locale of ['ja-JP', 'ko-KR', 'zh-CN', 'zh-TW', 'zh-Hant', 'zh-HK']) {
  const dates = [{}, { dateStyle: 'full', timeStyle: 'long' }, { month: 'short', day: 'numeric', weekday: 'short' }, { hour: 'numeric', hour12: true }];
  console.log(locale, dates.map((options) => date.toLocaleString(locale, { timeZone: 'Asia/Tokyo', ...options })).join(' | '));
  const numbers = [{ notation: 'compact' }, { style: 'currency', currency: 'JPY' }, { style: 'currency', currency: 'USD', currencyDisplay: 'name' }, { style: 'unit', unit: 'day' }];
  console.log(numbers.map((options) => (-123456789.5).toLocaleString(locale, options)).join(' | '), new Intl.PluralRules(locale).select(1),
    new Intl.ListFormat(locale).format(['A', 'B', 'C']), new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(-2, 'day'));
}
console.log(['zh-u-nu-hanidec', 'ja-u-nu-fullwide', 'th-u-nu-thai'].map((locale) => [1024.5, 3].toLocaleString(locale)));

const WORDS = '北京 上海 重庆 重量 沈阳 沈默 长沙 一 啊 山田 佐藤 東京 かあ カー かぁ カア がっこう がつこう ｶﾞｯｺｳ すゝ すす すず すゞ 김 金 이 李 가 Z a ā à α я 第２章 第10章 9'.split(' ');
for (const [locale, options] of [['zh'], ['zh-TW'], ['zh-u-co-stroke'], ['ja'], ['ja', { numeric: true }], ['ko']]) {
  const collator = new Intl.Collator(locale, options);
  console.log(collator.resolvedOptions().locale, WORDS.toSorted(collator.compare).join(' '));
}
console.log('か'.localeCompare('カ', 'ja'), 'か'.localeCompare('が', 'ja', { sensitivity: 'base' }), 'Ａ'.localeCompare('A', 'ja'));
