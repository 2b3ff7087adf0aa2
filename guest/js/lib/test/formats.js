// The formats of a test report. Each turns the runner's events into text.
'use strict';

const { relative } = require('path');
const { inspect } = require('../console/inspect');
const { unsupported } = require('../core/errors');
const { hostname } = require('../process/os');
const process = require('../process/index');

/** @typedef {{type: string, data: any}} TestEvent */
/** @typedef {{start?: string, event: (event: TestEvent) => string | undefined, end?: () => string}} Format */

/** Failures that stand for the script's own error, which is shown in their place. */
const WRAPPERS = new Set(['testCodeFailure', 'hookFailed', 'uncaughtException', 'unhandledRejection']);
const DOTS_IN_A_LINE = 20;

/** @type {(value: unknown) => string} */
const show = (value) => inspect(value, { breakLength: Infinity });
/** @type {(type: string) => boolean} */
const isResult = (type) => type === 'test:pass' || type === 'test:fail';
/** @type {(reason: unknown) => string} */
const textOf = (reason) => (typeof reason === 'string' ? reason : '');

/** @type {(text: string) => string} */
const escapeTap = (text) => `${text}`.replace(/[\b\f\t\n\r\v]/g, (control) => `\\${'btnvfr'[control.charCodeAt(0) - 8]}`).replace(/[\\#]/g, '\\$&');

/** The fields of an error in TAP. @type {(error: any) => [string, unknown][]} */
function errorFields(error) {
  const cause = error.code === 'ERR_TEST_FAILURE' && WRAPPERS.has(error.failureType) ? error.cause : undefined;
  /** @param {string} key */
  const field = (key) => cause?.[key] ?? error[key];
  const compared = [cause, error].find((value) => Object(value) === value && 'expected' in value && 'actual' in value);
  const frames = `${field('stack')}`.split(/\r?\n/).filter((line) => line.startsWith('    at ')).map((line) => line.slice('    at '.length));
  return Object.entries({
    error: field('message') ?? '<unknown error>',
    code: field('code') || undefined,
    name: field('name') === 'Error' ? undefined : field('name'),
    ...(compared && { expected: compared.expected, actual: compared.actual, operator: field('operator') || undefined }),
    stack: frames.length > 0 ? new Block(frames) : undefined,
  });
}

class Block {
  /** @param {string[]} lines */
  constructor(lines) {
    this.lines = lines;
  }
}

/** @type {(indent: string, name: string | null, value: any, parents: object[]) => string} */
function yaml(indent, name, value, parents) {
  const start = `${indent}${name}:`;
  if (value === undefined) return '';
  if (value === null) return `${start} ~\n`;
  if (typeof value === 'string' && value.includes('\n')) return yaml(indent, name, new Block(value.split(/\r?\n/)), parents);
  if (value instanceof Block) return `${start} |-\n${value.lines.map((line) => `${indent}  ${line}\n`).join('')}`;
  if (typeof value !== 'object') return `${start} ${show(value)}\n`;
  if (parents.includes(value)) return `${start} <Circular>\n`;
  const isError = value instanceof Error;
  const own = Object.entries(value).filter(([key]) => !isError || (key !== 'cause' && key !== 'code'));
  /** @type {(fields: [string, unknown][], margin: string) => string} */
  const list = (fields, margin) => fields.map(([key, item]) => yaml(margin, key, item, [...parents, value])).join('');
  const heading = name === null ? '' : `${start}${value instanceof Date ? ` ${value.toJSON()}` : ''}\n`;
  return heading + list(own, name === null ? indent : `${indent}  `) + (isError ? list(errorFields(value), indent) : '');
}

/** @returns {Format} */
const tap = () => ({
  start: 'TAP version 13\n',
  event({ type, data }) {
    const indent = '    '.repeat(data.nesting);
    if (type === 'test:plan') return `${indent}1..${data.count}\n`;
    if (type === 'test:start') return `${indent}# Subtest: ${escapeTap(data.name)}\n`;
    if (type === 'test:diagnostic') return `${indent}# ${escapeTap(data.message)}\n`;
    if (!isResult(type)) return undefined;
    const failed = type === 'test:fail';
    const mark = ['skip', 'todo'].find((key) => data[key] !== undefined);
    const directive = mark ? ` # ${mark.toUpperCase()} ${escapeTap(textOf(data[mark]))}`.trimEnd() : '';
    const location = failed && data.file ? `${data.file}:${data.line}:${data.column}` : undefined;
    const { duration_ms, type: kind, error } = data.details;
    const details = yaml(`${indent}  `, null, { duration_ms, type: kind, location }, []) + yaml(`${indent}  `, null, error, []);
    const name = data.name ? ` - ${escapeTap(data.name)}` : '';
    return `${indent}${failed ? 'not ok' : 'ok'} ${data.testNumber}${name}${directive}\n${indent}  ---\n${details}${indent}  ...\n`;
  },
});

/** A result as the formats spec and dot show it. @type {(event: TestEvent, indent?: string, hasChildren?: boolean) => string} */
function describe({ type, data: { name, skip, todo, details: { duration_ms, error } } }, indent = '', hasChildren = false) {
  let line = `${type === 'test:pass' ? '✔' : '✖'} ${name}${duration_ms ? ` (${duration_ms}ms)` : ''}`;
  if (skip !== undefined) line = `﹣${line.slice(1)} # ${textOf(skip) || 'SKIP'}`;
  else if (todo !== undefined) line += ` # ${textOf(todo) || 'TODO'}`;
  if (!error || (hasChildren && error.failureType === 'subtestsFailed')) return indent + line;
  const text = show(error.code === 'ERR_TEST_FAILURE' ? error.cause : error).replace(/\r?\n/g, `\n${indent}  `);
  return `${indent}${line}${hasChildren ? '\n' : ''}\n${indent}  ${text}\n`;
}

/** @returns {Format} */
function spec() {
  /** The tests that have started and not ended. @type {{name: string, hasChildren: boolean}[]} */
  const open = [];
  /** @type {TestEvent[]} */
  const failures = [];
  return {
    event(event) {
      const { type, data } = event;
      const indent = '  '.repeat(data.nesting);
      if (type === 'test:diagnostic') return `${indent}ℹ ${data.message}\n`;
      if (type === 'test:start') {
        const parent = open.at(-1);
        open.push({ name: data.name, hasChildren: false });
        if (!parent || parent.hasChildren) return undefined;
        parent.hasChildren = true;
        return `${indent.slice(2)}▶ ${parent.name}\n`;
      }
      if (type === 'test:fail' && data.details.error?.failureType !== 'subtestsFailed') failures.push(event);
      return isResult(type) ? `${describe(event, indent, open.pop()?.hasChildren)}\n` : undefined;
    },
    end() {
      const lines = failures.map((event) => {
        const { file, line, column } = event.data;
        return `\n${file ? `test at ${relative(process.cwd(), file)}:${line}:${column}\n` : ''}${describe(event)}`;
      });
      return failures.length > 0 ? `\n✖ failing tests:\n${lines.join('')}` : '';
    },
  };
}

/** @returns {Format} */
function dot() {
  let count = 0;
  let failures = '';
  return {
    event(event) {
      if (!isResult(event.type)) return undefined;
      if (event.type === 'test:fail') failures += describe(event);
      return `${event.type === 'test:fail' ? 'X' : '.'}${++count % DOTS_IN_A_LINE === 0 ? '\n' : ''}`;
    },
    end: () => (failures ? `\n\nFailed tests:\n\n${failures}` : '\n'),
  };
}

/** @type {(text: unknown) => string} */
const escapeXml = (text) => `${text}`.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** @type {(nesting: number, tag: string, attributes: object, inside?: string) => string} */
function element(nesting, tag, attributes, inside = '') {
  const indent = '\t'.repeat(nesting + 1);
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeXml(value).replaceAll('\n', '').replaceAll('"', '&quot;')}"`).join('');
  return inside ? `${indent}<${tag}${list}>\n${inside}${indent}</${tag}>\n` : `${indent}<${tag}${list}/>\n`;
}

/** @returns {Format} */
function junit() {
  const level = () => ({ xml: '', tests: 0, failures: 0, skipped: 0 });
  const open = [level()];
  return {
    start: '<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n',
    event({ type, data }) {
      const { name, nesting, details } = data;
      if (type === 'test:start') open.push(level());
      if (type === 'test:diagnostic') open[open.length - 1].xml += `${'\t'.repeat(nesting + 1)}<!-- ${`${data.message}`.replaceAll('--', '&#45;&#45;')} -->\n`;
      if (!isResult(type)) return undefined;
      const [{ xml, ...counts } = level()] = open.splice(nesting + 1);
      const parent = open[open.length - 1];
      const time = (details.duration_ms / 1000).toFixed(6);
      const { error } = details;
      const marks = [['skipped', data.skip], ['todo', data.todo]].filter(([, message]) => message);
      parent.tests++;
      parent.failures += Number(counts.tests > 0 ? counts.failures > 0 : Boolean(error));
      parent.skipped += Number(counts.tests > 0 ? counts.skipped > 0 : marks.length > 0);
      const inside = marks.map(([kind, message]) => element(nesting + 1, 'skipped', { type: kind, message })).join('') +
        (error ? element(nesting + 1, 'failure', { type: error.failureType || error.code, message: error.message }, `${escapeXml(show(error))}\n`) : '');
      parent.xml += counts.tests > 0
        ? element(nesting, 'testsuite', { name, time, disabled: 0, errors: 0, ...counts, hostname: hostname() }, xml)
        : element(nesting, 'testcase', { name, time, classname: 'test', ...(error && { failure: error.message }) }, inside);
      return undefined;
    },
    end: () => `${open[0].xml}</testsuites>\n`,
  };
}

/** @type {Record<string, () => Format>} */
const FORMATS = { dot, junit, spec, tap };

/** Without a terminal, Node 20 prints TAP unless NODE_OPTIONS names a reporter. @param {string} [options] */
function chooseFormat(options = '') {
  const name = /--test-reporter[= ]\s*(\S+)/.exec(options)?.[1] ?? 'tap';
  if (!Object.hasOwn(FORMATS, name)) throw unsupported(`The test reporter ${name}`);
  const other = /--test-(name-pattern|reporter-destination|shard)\b/.exec(options);
  if (other) throw unsupported(`The option ${other[0]}`);
  return FORMATS[name]();
}

module.exports = { FORMATS, chooseFormat };
