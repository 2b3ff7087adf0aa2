// Locale data, fetched from the host when first needed. guest/locales describes it.
'use strict';

const native = require('ijfw:native');

/** @type {Map<string, Record<string, any>>} */
const loaded = new Map();

/**
 * @param {string} name
 * @returns {Record<string, any>} empty if there is no such file
 */
function dataFile(name) {
  let data = loaded.get(name);
  if (!data) {
    data = /** @type {Record<string, any>} */ (Object.setPrototypeOf(JSON.parse(native.callText('intl.data', name) || '{}'), null));
    const parent = name.replace(/-\w+\//, '/');
    if (parent !== name) Object.setPrototypeOf(data, dataFile(parent));
    loaded.set(name, data);
  }
  return data;
}

/** @type {(locale: string, section: string) => Record<string, any>} */
function localeData(locale, section) {
  return dataFile(`${locale.startsWith('zh-') ? withScript(locale) : locale}/${section}`);
}

/**
 * The tag under which a locale such as zh-TW is filed.
 * @type {(tag: string) => string}
 */
function withScript(tag) {
  return dataFile('index').short[tag] ?? tag;
}

module.exports = { dataFile, localeData, withScript };
