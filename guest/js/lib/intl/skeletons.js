// Finds the pattern for a set of date fields, as ICU's DateTimePatternGenerator does.
// A skeleton, such as "yMMMd", lists fields without order or punctuation. See UTS #35, part 4.
'use strict';

/** @typedef {{fields: string[], kinds: number[], pattern: string, listed: boolean, keepsHours?: boolean}} Candidate */

/** The letters of each field, from the most significant. */
const FIELDS = ['G', 'y', 'ML', 'Ec', 'd', 'abB', 'hHkK', 'm', 's', 'S', 'zvO'];
const APPEND_NAMES = ['Era', 'Year', 'Month', 'Day-Of-Week', 'Day', '', 'Hour', 'Minute', 'Second', '', 'Timezone'];
const [MONTH, WEEKDAY, PERIOD, HOUR, MINUTE, SECOND, FRACTION] = [2, 3, 5, 6, 7, 8, 9];
const DATE_MASK = (1 << PERIOD) - 1;
const [EXTRA_COST, MISSING_COST] = [0x10000, 0x1000];
/** How far each letter is from the usual one of its field. @type {Record<string, number>} */
const REMOTENESS = { L: 1, c: 2, b: 1, B: 3, K: 1, H: 10, k: 11, v: 2, O: 1 };
const TOKENS = /'(?:[^']|'')*'|([a-zA-Z])\1*/g;
const STYLES = ['full', 'long', 'medium', 'short'];

/** @param {string} token */
const fieldOf = (token) => FIELDS.findIndex((letters) => letters.includes(token[0]));

/**
 * Places a field on a line, so that like forms are close. Numbers are positive, names negative.
 * @param {string} token
 */
function kindOf(token) {
  const remoteness = (REMOTENESS[token[0]] ?? 0) * 0x10;
  if ('ydhHkKmsS'.includes(token[0]) || ('ML'.includes(token[0]) && token.length < 3)) return 0x100 + remoteness + token.length;
  return -(token.length < 4 ? 0x103 : [0x104, 0x101, 0x102][token.length - 4]) - remoteness;
}

/**
 * The fields of a skeleton or pattern, each at its index in FIELDS.
 * @param {string} text
 */
function fieldsOf(text) {
  const fields = FIELDS.map(() => '');
  for (const token of text.match(TOKENS) ?? []) {
    if (fieldOf(token) >= 0) fields[fieldOf(token)] = token;
  }
  return fields;
}

/** @type {(skeleton: string, pattern: string, listed: boolean) => Candidate} */
function candidate(skeleton, pattern, listed) {
  const fields = fieldsOf(skeleton);
  if (fields[MINUTE] && fields[FRACTION]) fields[SECOND] ||= 's';
  if (fields[HOUR]) fields[PERIOD] = 'hK'.includes(fields[HOUR][0]) ? fields[PERIOD] || 'a' : '';
  return { fields, kinds: fields.map((token) => (token ? kindOf(token) : 0)), pattern, listed };
}

/** @type {Map<object, Candidate[]>} */
const candidateLists = new Map();

/**
 * In the order in which ICU tries them, which settles ties.
 * @param {Record<string, any>} data
 */
function candidatesOf(data) {
  const known = candidateLists.get(data);
  if (known) return known;
  /** @type {Map<string, Candidate>} */
  const bySkeleton = new Map();
  const bases = new Set();
  for (const pattern of [...'GyMEdaHmsSv', ...STYLES.map((style) => data.time[style]), ...STYLES.map((style) => data.date[style])]) {
    const entry = candidate(pattern, pattern, false);
    const base = entry.fields.map((token, field) => (entry.kinds[field] > 0 ? token[0] : token)).join('');
    if (!bases.has(base)) bySkeleton.set(entry.fields.join(''), entry);
    bases.add(base);
  }
  for (const skeleton of Object.keys(data.skeletons)) {
    const entry = candidate(skeleton, data.skeletons[skeleton], true);
    bySkeleton.set(entry.fields.join(''), entry);
  }
  const list = [...bySkeleton].sort(([a], [b]) => a.charCodeAt(0) - b.charCodeAt(0)).map(([, entry]) => entry);
  candidateLists.set(data, list);
  return list;
}

/**
 * @param {Record<string, any>} data
 * @param {Candidate} wanted
 * @param {number} mask a bit for each of the wanted fields that counts
 */
function closest(data, wanted, mask) {
  let best = { entry: wanted, distance: Infinity, missing: 0 };
  const kinds = wanted.kinds.map((kind, field) => (mask & (1 << field) ? kind : 0));
  for (const entry of candidatesOf(data)) {
    let distance = 0;
    let missing = 0;
    for (let field = 0; field < kinds.length && distance <= best.distance; field++) {
      const [want, have] = [kinds[field], entry.kinds[field]];
      if (want === have) continue;
      if (have === 0) missing |= 1 << field;
      if (want === 0) distance += EXTRA_COST;
      else distance += have === 0 ? MISSING_COST : Math.abs(want - have);
    }
    if (distance < best.distance || (distance === best.distance && missing > best.missing)) best = { entry, distance, missing };
  }
  return best;
}

/**
 * Gives the fields of the entry's pattern the widths that were asked for.
 * @type {(entry: Candidate, wanted: Candidate) => string}
 */
function adjusted(entry, wanted) {
  return entry.pattern.replace(TOKENS, (token) => {
    const field = fieldOf(token);
    const request = wanted.fields[field];
    if (!request || field === MINUTE || field === SECOND || (field === HOUR && wanted.keepsHours)) return token;
    let length = request[0] === 'E' ? Math.max(request.length, 3) : request.length;
    if (entry.listed && (entry.fields[field].length === length || (kindOf(token) > 0) !== (entry.kinds[field] > 0))) length = token.length;
    return (field === HOUR || field === MONTH || field === WEEKDAY ? token : request)[0].repeat(length);
  });
}

/** @type {(pattern: string, first: string, second: string) => string} */
function combine(pattern, first, second) {
  return pattern.replace(/\{([01])\}/g, (_, index) => (index === '0' ? first : second));
}

/**
 * The closest pattern, with whatever it lacks appended.
 * @type {(data: Record<string, any>, wanted: Candidate, mask: number, decimal: string) => string}
 */
function completed(data, wanted, mask, decimal) {
  if (mask === 0) return '';
  let { entry, missing } = closest(data, wanted, mask);
  let pattern = adjusted(entry, wanted);
  while (missing !== 0) {
    const before = missing;
    if (missing & (1 << FRACTION) && mask & ~missing & (1 << SECOND)) {
      pattern = pattern.replace(TOKENS, (token) => (token[0] === 's' ? token + decimal + wanted.fields[FRACTION] : token));
      missing &= ~(1 << FRACTION);
      continue;
    }
    ({ entry, missing } = closest(data, wanted, missing));
    const found = 31 - Math.clz32(before & ~missing);
    pattern = combine(data.append[APPEND_NAMES[found]] ?? '{0} {1}', pattern, adjusted(entry, wanted));
  }
  return pattern;
}

/**
 * @param {Record<string, any>} data the locale's section on dates
 * @param {string} skeleton
 * @param {string} decimal goes before fractions of a second
 * @param {boolean} keepsHours whether the locale, and not the skeleton, says how many digits an hour has
 */
function bestPattern(data, skeleton, decimal, keepsHours = false) {
  const wanted = { ...candidate(skeleton, '', false), keepsHours };
  const mask = wanted.fields.reduce((bits, token, field) => (token ? bits | (1 << field) : bits), 0);
  const whole = closest(data, wanted, mask);
  if (whole.distance < MISSING_COST) return adjusted(whole.entry, wanted);
  const date = completed(data, wanted, mask & DATE_MASK, decimal);
  const time = completed(data, wanted, mask & ~DATE_MASK, decimal);
  if (!date || !time) return date + time;
  let style = wanted.fields[MONTH].length === 3 ? 'medium' : 'short';
  if (wanted.fields[MONTH].length === 4) style = wanted.fields[WEEKDAY] ? 'full' : 'long';
  return combine(data.joined[style], time, date);
}

module.exports = { STYLES, TOKENS, bestPattern, combine, fieldsOf };
