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
    const language = /^([a-z]+)-\w+(\/.*)/.exec(name);
    if (language) Object.setPrototypeOf(data, dataFile(language[1] + language[2]));
    loaded.set(name, data);
  }
  return data;
}

/** @type {(locale: string, section: string) => Record<string, any>} */
function localeData(locale, section) {
  return dataFile(`${locale}/${section}`);
}

module.exports = { dataFile, localeData };
