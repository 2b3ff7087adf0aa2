// The `node:test/reporters` builtin: the formats, as streams of events.
'use strict';

const { Transform } = require('stream');
const { unsupported } = require('../core/errors');
const { FORMATS } = require('./formats');

/** @type {(name: string) => (source: AsyncIterable<any>) => AsyncGenerator<string>} */
const generator = (name) => async function* reporter(source) {
  const format = FORMATS[name]();
  if (format.start) yield format.start;
  for await (const event of source) {
    const text = format.event(event);
    if (text) yield text;
  }
  if (format.end) yield format.end();
};

function spec() {
  const format = FORMATS.spec();
  return new Transform({
    writableObjectMode: true,
    transform: (event, _encoding, done) => done(null, format.event(event)),
    flush: (done) => done(null, format.end?.()),
  });
}

/** No coverage is measured here. */
const lcov = new Transform({ writableObjectMode: true, transform: (_event, _encoding, done) => done(unsupported('The test reporter lcov')) });

module.exports = { dot: generator('dot'), junit: generator('junit'), lcov, spec, tap: generator('tap') };
