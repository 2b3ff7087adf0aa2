// Training for the profile: real packages at their usual work. The project is a folder with the Node layer's lockfile installed.
'use strict';

const fs = require('fs');
const { createRequire } = require('module');

const load = createRequire('/project/');
const read = (/** @type {string} */ file) => fs.readFileSync(`/project/${file}`, 'utf8');
const lockText = read('package-lock.json');
const lock = JSON.parse(lockText);
const packages = Object.entries(lock.packages).map(([name, details]) => ({ name, ...details }));

const yaml = load('js-yaml');
for (let round = 0; round < 3; round++) console.log(Object.keys(yaml.load(yaml.dump(lock))));

const jsonc = load('jsonc-parser');
console.log(jsonc.parseTree(lockText).children.length, jsonc.applyEdits(lockText, jsonc.format(lockText, undefined, { tabSize: 4 })).length);

const _ = load('lodash');
for (let round = 0; round < 8; round++) {
  const merged = _.merge({}, _.cloneDeep(lock), { packages: _.keyBy(packages, 'name') });
  const licences = _(packages).groupBy('license').mapValues((group) => _.orderBy(group, ['version', 'name']).map((p) => _.camelCase(p.name))).value();
  console.log(_.isEqual(merged, lock), _.template('<% for (const k in all) { %><%- k %>: <%= all[k].length %>; <% } %>')({ all: licences }));
}

const { minimatch } = load('minimatch');
const files = fs.readdirSync('/project/node_modules/lodash', { recursive: true });
for (const pattern of ['**/*.js', 'fp/{a,b}*', '!(_*).js', '**/[a-m]*By.js']) console.log(minimatch.match(files, pattern).length);

const { URL } = load('whatwg-url');
for (const { name, version } of packages) console.log(new URL(`../${name}?v=${version}&q=é#top`, 'https://example.org/a/b/c').href);

const { strFromU8, strToU8, unzlibSync, zlibSync } = load('fflate');
console.log(strFromU8(unzlibSync(zlibSync(strToU8(lockText)))).length);

const lexer = load('cjs-module-lexer');
console.log(lexer.parse(read('node_modules/js-yaml/dist/js-yaml.js')).exports.length);
