// Lints a folder with the recommended rules, and prints where the problems are.
const path = require('path');
const { ESLint } = require('eslint');
const { configs } = require('@eslint/js');

new ESLint({ overrideConfigFile: true, overrideConfig: configs.recommended }).lintFiles(['linted']).then((results) => {
  const lines = results.flatMap(({ filePath, messages }) => messages.map((m) => `${path.basename(filePath)}:${m.line} ${m.ruleId}`));
  console.log(lines.sort().join('\n'));
});
