// Reads the options of Intl's constructors, with V8's errors.
'use strict';

/** @typedef {{type: string, value: string, unit?: string, source?: string}} Part */

class Options {
  /**
   * @param {any} given
   * @param {string} caller the function that errors name
   */
  constructor(given, caller) {
    if (given === null) throw new TypeError(`${caller} called on null or undefined`);
    /** @type {Record<string, any>} */
    this.given = given === undefined ? {} : Object(given);
    this.caller = caller;
  }

  /**
   * The newer constructors take nothing but an object.
   * @type {(given: unknown, caller: string) => Options}
   */
  static strict(given, caller) {
    if (given !== undefined && Object(given) !== given) throw new TypeError('Incorrect options information provided');
    return new Options(given, caller);
  }

  /** @type {(name: string) => string | undefined} */
  text(name) {
    const value = this.given[name];
    return value === undefined ? undefined : `${value}`;
  }

  /** @type {(name: string, choices: string[], fallback?: string) => any} */
  choice(name, choices, fallback) {
    const value = this.text(name);
    if (value === undefined) return fallback;
    if (!choices.includes(value)) throw new RangeError(`Value ${value} out of range for ${this.caller} options property ${name}`);
    return value;
  }

  /** @type {(name: string) => boolean | undefined} */
  flag(name) {
    const value = this.given[name];
    return value === undefined ? undefined : Boolean(value);
  }

  /** @type {(name: string, min: number, max: number, fallback?: number) => any} */
  integer(name, min, max, fallback) {
    const value = this.given[name];
    if (value === undefined) return fallback;
    if (!(value >= min && value <= max)) throw new RangeError(`${name} value is out of range.`);
    return Math.floor(value);
  }
}

/** @type {<T extends object>(object: T) => T} */
function withoutUndefined(object) {
  return /** @type {any} */ (Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)));
}

/** @param {Part[]} parts */
function joinParts(parts) {
  let text = '';
  for (let i = 0; i < parts.length; i++) text += parts[i].value;
  return text;
}

/**
 * Copies the parts of a range, each marked with its source, and makes one of literals that are neighbours.
 * @type {(...groups: [source: string, parts: Part[]][]) => Part[]}
 */
function rangeParts(...groups) {
  /** @type {Part[]} */
  const all = [];
  for (const [source, parts] of groups) {
    for (const { type, value } of parts) {
      const last = all.at(-1);
      if (type === 'literal' && last?.type === type && last.source === source) last.value += value;
      else if (value !== '') all.push({ type, value, source });
    }
  }
  return all;
}

module.exports = { Options, joinParts, rangeParts, withoutUndefined };
