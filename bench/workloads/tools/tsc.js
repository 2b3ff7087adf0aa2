// Checks a project's types, as tsc --noEmit does, and prints where the errors are.
const path = require('path');
const ts = require('typescript');

const { config } = ts.readConfigFile('typed/tsconfig.json', ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, path.resolve('typed'));
for (const { file, start, code } of ts.getPreEmitDiagnostics(ts.createProgram(fileNames, options))) {
  console.log(`${path.basename(file.fileName)}:${file.getLineAndCharacterOfPosition(start).line + 1} TS${code}`);
}
