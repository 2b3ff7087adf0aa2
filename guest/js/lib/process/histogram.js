// The histograms of `perf_hooks`, which round as HdrHistogram does.
'use strict';

const native = require('ijfw:native');
const { invalidType, outOfRange, validateInteger } = require('../core/errors');
const { setInterval } = require('../core/timers').api;

/** How many values lie in each bucket, by its lowest value. @typedef {{counts: Map<number, number>, exceeds: number}} Samples */
/** @type {(histogram: Histogram) => Samples} */
let samplesOf;
/** @type {(histogram: Histogram, value: number, count?: number) => void} */
let record;

class Histogram {
  /** @type {Samples} */
  #samples = { counts: new Map(), exceeds: 0 };
  #unit;
  #bits;
  #highest;

  static {
    samplesOf = (histogram) => histogram.#samples;
    record = (histogram, value, count = 1) => {
      const { counts } = histogram.#samples;
      const bucket = value - (value % histogram.#width(value));
      if (value > histogram.#highest) histogram.#samples.exceeds += count;
      else counts.set(bucket, (counts.get(bucket) ?? 0) + count);
    };
  }

  constructor(lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3) {
    this.#unit = 2 ** Math.floor(Math.log2(lowest));
    this.#bits = Math.ceil(Math.log2(2 * 10 ** figures));
    this.#highest = highest;
  }

  /** @param {number} value */
  #width(value) { return Math.max(this.#unit, 2 ** (value.toString(2).length - this.#bits)); }

  #sorted() { return [...this.#samples.counts].sort(([a], [b]) => a - b); }

  /** @param {(value: number) => number} term */
  #average(term) {
    return this.#sorted().reduce((sum, [low, count]) => sum + count * term(low + Math.floor(this.#width(low) / 2)), 0) / this.count;
  }

  get count() { return [...this.#samples.counts.values()].reduce((sum, count) => sum + count, 0); }
  get exceeds() { return this.#samples.exceeds; }
  get min() { return this.#sorted()[0]?.[0] ?? 2 ** 63; }
  get max() { return this.percentile(100); }
  get mean() { return this.#average((value) => value); }

  get stddev() {
    const { mean } = this;
    return Math.sqrt(this.#average((value) => (value - mean) ** 2));
  }

  /** Each step halves the distance to 100. */
  get percentiles() {
    const steps = new Map(this.count > 0 ? [[0, this.min]] : []);
    for (let left = 50, value = this.min; value < this.max - this.#width(this.max) + 1; left /= 2) {
      const rank = Math.ceil(this.count * (1 - left / 100));
      steps.set(100 - left, value = this.#atRank(rank));
    }
    return steps.set(100, this.#sorted().at(-1)?.[0] ?? 0);
  }

  /** @param {number} rank */
  #atRank(rank) {
    let seen = 0;
    return this.#sorted().find(([, count]) => (seen += count) >= rank)?.[0] ?? 0;
  }

  /** @param {number} percentile */
  percentile(percentile) {
    if (typeof percentile !== 'number') throw invalidType('percentile', 'of type number', percentile);
    if (!(percentile > 0 && percentile <= 100)) throw outOfRange('percentile', '> 0 && <= 100', percentile);
    const low = this.#atRank(Math.round(this.count * percentile / 100));
    return low && low + this.#width(low) - 1;
  }

  /** @param {number} percentile */
  percentileBigInt(percentile) { return BigInt(this.percentile(percentile)); }
  get countBigInt() { return BigInt(this.count); }
  get exceedsBigInt() { return BigInt(this.exceeds); }
  get maxBigInt() { return BigInt(this.max); }
  get minBigInt() { return this.count > 0 ? BigInt(this.min) : 2n ** 63n - 1n; }
  get percentilesBigInt() { return new Map([...this.percentiles].map(([step, value]) => [step, BigInt(value)])); }

  reset() { this.#samples = { counts: new Map(), exceeds: 0 }; }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(this.percentiles) };
  }
}

/** Returns a function that records the nanoseconds since it was last called. @param {Histogram} histogram */
function stopwatch(histogram) {
  /** @type {number | undefined} */
  let last;
  return () => {
    const now = Math.round(native.monotonicClock() * 1e6);
    if (last !== undefined) record(histogram, Math.max(1, now - last));
    last = now;
  };
}

class RecordableHistogram extends Histogram {
  #lap = stopwatch(this);

  /** @param {number | bigint} value */
  record(value) {
    if (typeof value !== 'bigint') validateInteger(value, 'val', 1);
    record(this, Number(value));
  }

  recordDelta() { this.#lap(); }

  /** @param {RecordableHistogram} other */
  add(other) {
    if (!(other instanceof RecordableHistogram)) throw invalidType('other', 'an instance of RecordableHistogram', other);
    for (const [value, count] of [...samplesOf(other).counts]) record(this, value, count);
  }
}

/** @param {{lowest?: number | bigint, highest?: number | bigint, figures?: number}} [options] */
function createHistogram({ lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = {}) {
  validateInteger(Number(lowest), 'options.lowest', 1);
  validateInteger(figures, 'options.figures', 1, 5);
  return new RecordableHistogram(Number(lowest), Number(highest), figures);
}

function monitorEventLoopDelay({ resolution = 10 } = {}) {
  validateInteger(resolution, 'options.resolution', 1);
  const histogram = new Histogram(1000);
  /** @type {{close: () => unknown} | undefined} */
  let timer;
  return Object.assign(histogram, {
    enable: () => !timer && Boolean(timer = setInterval(stopwatch(histogram), resolution).unref()),
    disable() {
      const wasEnabled = Boolean(timer?.close());
      timer = undefined;
      return wasEnabled;
    },
  });
}

module.exports = { createHistogram, monitorEventLoopDelay };
