// Turns one file of TypeScript or JSX into JavaScript, as tsx would. Types are not checked.
'use strict';

const ts = require('typescript');

/** What the pinned release exports but does not declare. @type {any} */
const internal = ts;

/**
 * @typedef {'commonjs' | 'module' | 'cell'} Format a cell is a call of a session
 * @typedef {object} Options
 * @property {string} [name] the file's, which JSX for development passes on
 * @property {string} extension the file's, or empty for code that has no file
 * @property {Format} [format] without one, the syntax decides
 * @property {Record<string, unknown>} settings some of tsconfig's compilerOptions
 * @typedef {{message: string, line: number, column: number}} Fault
 * @typedef {{code: string, format: Format, positions: number[]} | {fault: Fault}} Outcome `positions` is for native.setPositions
 */

/** The newest language of which QuickJS has everything. Decorators, `accessor` and `using` are newer. */
const TARGET = ts.ScriptTarget.ES2022;

const FIXED = {
  target: TARGET,
  allowJs: true,
  esModuleInterop: true,
  isolatedModules: true,
  newLine: ts.NewLineKind.LineFeed,
  noCheck: true,
  noLib: true,
  noResolve: true,
  removeComments: true,
  sourceMap: true,
  suppressOutputPathCheck: true,
  types: [],
};

/** Stands for `import.meta` in CommonJS. It comes before the file's own declarations, in the scope of the module's arguments. */
const META = {
  name: 'ijfw:meta',
  scoped: false,
  text: `const __importMeta = ((require, filename, dirname) => {
    const toUrl = (name) => name.startsWith('/') ? require('node:url').pathToFileURL(name).href : name.replace(/^(?!node:)/, 'node:');
    const { path, filename: file } = arguments[2];
    if (!filename.startsWith('/')) [filename, dirname] = [file, file.slice(0, file.lastIndexOf('/')) || path];
    return { dirname, filename, resolve: (name) => toUrl(require.resolve(name)), url: toUrl(filename) };
  })(arguments[1], arguments[3], arguments[4]);`,
};

/** @type {(settings: Options['settings'], format: Format, file: ts.SourceFile) => ts.CompilerOptions} */
function compilerOptions(settings, format, file) {
  const { options } = ts.convertCompilerOptionsFromJson(settings, '/');
  const { ReactJSX, ReactJSXDev, React } = ts.JsxEmit;
  const definesFields = options.useDefineForClassFields ?? (options.target ?? TARGET) >= ts.ScriptTarget.ES2022;
  return {
    ...options,
    ...FIXED,
    alwaysStrict: format !== 'cell' && (options.alwaysStrict ?? options.strict),
    jsx: options.jsx === ReactJSX || options.jsx === ReactJSXDev ? options.jsx : React,
    module: format === 'cell' ? ts.ModuleKind.Preserve : ts.ModuleKind.Node16,
    useDefineForClassFields: definesFields || file.fileName.endsWith('.jsx'),
    // A later call may use what a cell imports.
    verbatimModuleSyntax: format === 'cell' || options.verbatimModuleSyntax,
  };
}

/** @type {(source: string, name: string) => ts.SourceFile} parses a module, in which `await` is a keyword */
function parse(source, name) {
  return ts.createSourceFile(name, source, {
    languageVersion: ts.ScriptTarget.Latest,
    jsDocParsingMode: ts.JSDocParsingMode.ParseNone,
    setExternalModuleIndicator: (file) => Object.assign(file, { externalModuleIndicator: true }),
  }, source.includes('@'));
}

/** @type {(file: ts.SourceFile) => ts.DiagnosticWithLocation | undefined} */
const parseFault = (file) => /** @type {any} */ (file).parseDiagnostics[0];

/** @type {(source: string, options: Options) => ts.SourceFile} code without a file may be TSX, and a cell an object */
function parseAs(source, { name = '', extension, format }) {
  const trimmed = source.trim();
  if (format === 'cell' && trimmed.startsWith('{') && trimmed.endsWith('}')) {
    const object = parse(`(${source}\n)`, '/input.ts');
    if (!parseFault(object) && object.statements.length === 1) return object;
  }
  const file = parse(source, extension.endsWith('x') ? name.slice(0, -extension.length) + extension : '/input.ts');
  const fault = extension === '' && /<\/|\/>/.test(source) && parseFault(file);
  if (!fault) return file;
  const other = parse(source, '/input.tsx');
  return (parseFault(other)?.start ?? Infinity) > fault.start ? other : file;
}

/** @type {(node: ts.Node, test: (node: ts.Node) => boolean, enter?: (node: ts.Node) => boolean) => ts.Node | undefined} */
function find(node, test, enter = () => true) {
  return test(node) ? node : enter(node) ? ts.forEachChild(node, (child) => find(child, test, enter)) : undefined;
}

/** @type {(node: ts.Node) => boolean} */
function awaits(node) {
  return ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && node.awaitModifier !== undefined)
    || (ts.isVariableDeclarationList(node) && (node.flags & ts.NodeFlags.AwaitUsing) === ts.NodeFlags.AwaitUsing);
}

/** @type {(file: ts.SourceFile) => ts.Node | undefined} */
const topLevelAwait = (file) => (file.text.includes('await') ? find(file, awaits, (node) => !ts.isFunctionLike(node)) : undefined);

/** @type {(node: any) => boolean} whether a statement takes a name that CommonJS output needs */
function hidesCommonJs(node) {
  const declarations = ts.isVariableStatement(node) ? node.declarationList.declarations : [node];
  const declared = node.modifiers?.some((/** @type {ts.Node} */ { kind }) => kind === ts.SyntaxKind.DeclareKeyword);
  return !declared && declarations.some(({ name }) => ['require', 'exports', 'Object'].includes(name?.escapedText));
}

/**
 * CommonJS where that can work, because there `import` and `require` mix, and a type can be exported like a value.
 * @type {(file: ts.SourceFile, isModule: boolean) => Format}
 */
function formatOf(file, isModule) {
  return topLevelAwait(file) || (isModule && file.statements.some(hidesCommonJs)) ? 'module' : 'commonjs';
}

/**
 * What only the type checker would refuse, and the compiler would pass over in silence.
 * @type {(file: ts.SourceFile, options: ts.CompilerOptions, format: Format) => [ts.Node, string] | undefined}
 */
function misplacedSyntax(file, { experimentalDecorators = false }, format) {
  const waiting = format === 'commonjs' && topLevelAwait(file);
  if (waiting) return [waiting, 'A top-level "await" cannot be used in CommonJS: make the file an ES module'];
  const assignment = format === 'module' && file.statements.find((node) => ts.isExportAssignment(node) && node.isExportEquals);
  if (assignment) return [assignment, '"export =" cannot be used in an ES module: use "export default"'];
  const decorator = file.text.includes('@') && find(file, (node) => ts.isDecorator(node)
    && !internal.nodeCanBeDecorated(experimentalDecorators, node.parent, node.parent.parent, node.parent.parent.parent));
  if (!decorator) return undefined;
  const needsSetting = !experimentalDecorators && ts.isParameter(decorator.parent);
  return [decorator, needsSetting ? 'Parameter decorators need "experimentalDecorators" in tsconfig.json' : 'Decorators are not valid here'];
}

/** Imports run before the rest of a module, in CommonJS too. @type {ts.TransformerFactory<ts.SourceFile>} */
const hoistImports = () => (file) => {
  const prologue = file.statements.findIndex((node) => !internal.isPrologueDirective(node));
  const isEarly = (/** @type {ts.Statement} */ node, /** @type {number} */ index) => index < prologue
    || ts.isImportDeclaration(node) || (ts.isExportDeclaration(node) && node.moduleSpecifier !== undefined);
  const statements = [...file.statements.filter(isEarly), ...file.statements.filter((node, index) => !isEarly(node, index))];
  return statements.every((node, index) => node === file.statements[index]) ? file : ts.factory.updateSourceFile(file, statements);
};

/** @type {ts.TransformerFactory<ts.SourceFile>} */
const replaceImportMeta = (context) => (file) => {
  /** @type {(node: ts.Node) => ts.Node} */
  const visit = (node) => {
    if (!ts.isMetaProperty(node) || node.keywordToken !== ts.SyntaxKind.ImportKeyword) return ts.visitEachChild(node, visit, context);
    return ts.setTextRange(ts.factory.createIdentifier('__importMeta'), node);
  };
  return ts.addEmitHelper(ts.visitEachChild(file, visit, context), META);
};

/** @type {(file: ts.SourceFile, options: ts.CompilerOptions) => ts.Program} */
function programOf(file, options) {
  return ts.createProgram([file.fileName], options, {
    getSourceFile: () => file,
    resolveModuleNameLiterals: (names) => names.map(() => ({ resolvedModule: undefined })),
    getDefaultLibFileName: () => '/lib.d.ts',
    getCanonicalFileName: (name) => name,
    getCurrentDirectory: () => '/',
    getNewLine: () => '\n',
    useCaseSensitiveFileNames: () => true,
    fileExists: () => false,
    readFile: () => undefined,
    writeFile() {},
  });
}

/** @type {(map: string, shift: number) => number[]} `shift` is what was put before the source's first line */
function positionsOf(map, shift) {
  const positions = [];
  for (const { generatedLine, generatedCharacter, sourceLine, sourceCharacter } of internal.decodeMappings(JSON.parse(map).mappings)) {
    if (sourceLine === undefined) continue;
    positions.push(generatedLine + 1, generatedCharacter + 1, sourceLine + 1, Math.max(sourceCharacter + 1 - (sourceLine ? 0 : shift), 1));
  }
  return positions;
}

/** @type {(file: ts.SourceFile, start: number, message: string) => Outcome} */
function faultAt(file, start, message) {
  const { line, character } = file.getLineAndCharacterOfPosition(start);
  return { fault: { message, line: line + 1, column: character + 1 } };
}

/** @type {(source: string, given: Options) => Outcome} */
function compile(source, given) {
  const file = parseAs(source, given);
  const hasModuleSyntax = internal.isFileProbablyExternalModule(file);
  const format = given.format ?? formatOf(file, Boolean(hasModuleSyntax));
  const importsJsx = file.languageVariant === ts.LanguageVariant.JSX && (/jsx/i.test(`${given.settings.jsx}`) || /@jsx(?:Runtime|ImportSource)/.test(source));
  Object.assign(file, {
    externalModuleIndicator: format === 'module' || hasModuleSyntax || importsJsx || undefined,
    impliedNodeFormat: format === 'commonjs' ? ts.ModuleKind.CommonJS : ts.ModuleKind.ESNext,
  });
  const options = compilerOptions(given.settings, format, file);
  const program = programOf(file, options);
  const [fault] = program.getSyntacticDiagnostics(file);
  if (fault) return faultAt(file, fault.start, ts.flattenDiagnosticMessageText(fault.messageText, '\n'));
  const misplaced = misplacedSyntax(file, options, format);
  if (misplaced) return faultAt(file, misplaced[0].getStart(file), misplaced[1]);

  let code = '';
  let map = '';
  const before = format === 'commonjs' ? [hoistImports] : [];
  const after = format === 'commonjs' && /\bimport\s*\.\s*meta\b/.test(source) ? [replaceImportMeta] : [];
  program.emit(file, (name, text) => (name.endsWith('.map') ? map = text : code = text), undefined, false, { before, after });
  code = code.slice(0, code.lastIndexOf('//# sourceMappingURL='));
  // That mark of a module would be the last statement, whose value a caller may want.
  code = code.replace(/(?<=^|\n)export \{\};\n$/, '');
  return { code, format, positions: positionsOf(map, file.text === source ? 0 : 1) };
}

/** @type {(source: string, options: Options) => Outcome} */
function transform(source, options) {
  try {
    return compile(source, options);
  } catch (error) {
    return { fault: { message: `The TypeScript compiler failed: ${error instanceof Error ? error.message : error}`, line: 1, column: 1 } };
  }
}

module.exports = { transform };
