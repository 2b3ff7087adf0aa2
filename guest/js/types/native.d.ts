/** The functions of guest/quickjs. Scripts never see this object. */
declare module 'ijfw:native' {
  type Bytes = ArrayBuffer | ArrayBufferView;
  /** Not negative on success, else the negated WASI errno: pass it to `check` in core/errno.js. */
  type Status = number;
  /** dev, ino, mode, nlink, size, then atime, mtime and ctime in milliseconds. */
  type StatFields = number[];
  /** One of the numbers in buffer/encodings.js. */
  type Encoding = number;

  export const version: string;

  /** Calls a host service with up to 15 arguments. Throws an Error with the host's message. */
  export function call(service: string, ...args: (string | number | Bytes)[]): ArrayBuffer;
  export function callText(service: string, ...args: (string | number | Bytes)[]): string;

  /** Flags and modes have Linux's numbers. Paths must not contain NUL. */
  export function open(path: string, flags: number, mode: number): Status;
  export function close(fd: number): Status;
  /** A missing or negative position means the descriptor's own. */
  export function read(fd: number, into: Bytes, position?: number): Status;
  /** Writes everything; a string as UTF-8. */
  export function write(fd: number, data: string | Bytes, position?: number): Status;
  export function stat(path: string): StatFields | Status;
  export function lstat(path: string): StatFields | Status;
  export function fstat(fd: number): StatFields | Status;
  /** Names, each followed by its S_IFMT bits. */
  export function readdir(path: string): any[] | Status;
  /** The rest of a regular file, as UTF-8. Nothing for an empty or very large one, or any other kind. */
  export function readText(fd: number): string | Status | undefined;
  export function mkdir(path: string, mode: number): Status;
  export function rmdir(path: string): Status;
  export function unlink(path: string): Status;
  export function rename(from: string, to: string): Status;
  export function link(from: string, to: string): Status;
  export function symlink(target: string, path: string): Status;
  export function readlink(path: string): string | Status;
  export function realpath(path: string): string | Status;
  export function ftruncate(fd: number, size: number): Status;
  export function fsync(fd: number): Status;
  /** Times are in seconds. */
  export function utimes(path: string, atime: number, mtime: number): Status;
  export function lutimes(path: string, atime: number, mtime: number): Status;
  export function futimes(fd: number, atime: number, mtime: number): Status;
  export function chmod(path: string, mode: number): Status;
  export function fchmod(fd: number, mode: number): Status;
  export function access(path: string, mode: number): Status;
  export function chdir(path: string): Status;
  export function getcwd(): string | Status;

  export function encode(text: string, encoding: Encoding): ArrayBuffer;
  /** Writes the whole characters that fit, and returns the number of bytes. */
  export function encodeInto(text: string, encoding: Encoding, into: Bytes): number;
  export function encodedSize(text: string, encoding: Encoding): number;
  /** Malformed UTF-8 becomes U+FFFD. A byte order mark is kept. */
  export function decode(bytes: Bytes, encoding: Encoding, start?: number, end?: number): string;
  export function isUtf8(bytes: Bytes): boolean;
  export function isAscii(bytes: Bytes): boolean;
  export function compare(left: Bytes, right: Bytes): -1 | 0 | 1;
  export function indexOf(bytes: Bytes, needle: Bytes, from: number): number;
  export function lastIndexOf(bytes: Bytes, needle: Bytes, from: number): number;

  /** `path.join`. Nothing if a part is not a Latin-1 string, or they have over 4,095 characters. */
  export function joinPath(parts: unknown[]): string | undefined;
  /** What `console.log` writes. Nothing if a value has to be inspected or the first may be a format. */
  export function plainLine(values: unknown[]): string | undefined;

  /** Milliseconds, with a fraction. */
  export function wallClock(): number;
  export function monotonicClock(): number;
  export function sleep(milliseconds: number): void;
  export function randomFill(into: Bytes): void;
  export function exit(code: number): never;
  export function heapSize(): number;
  export function memorySize(): number;
  export function collectGarbage(): void;

  /** Runs a global script. Stacks add lineOffset to the file's line numbers. */
  export function evalScript(source: string, file: string, lineOffset?: number): any;
  /** Registers an ES module without loading its imports. Returns its `import.meta`, to be filled in. */
  export function compileModule(source: string, name: string, lineOffset?: number): Record<string, any>;
  /** Loads the imports and links, throwing on failure, then runs the module up to its first `await`. */
  export function evaluateModule(name: string): Promise<void>;
  /** Only for a module that evaluateModule has linked. */
  export function moduleNamespace(name: string): Record<string, any>;
  /** Loads the imports. "async" means that this module itself has a top-level `await`. */
  export function moduleState(name: string): 'running' | 'async' | 'sync';
  /** Compiles a global script only to throw its syntax error. */
  export function checkScript(source: string, file: string, lineOffset?: number): void;
  /** Compiles without running or registering. The bytes hold the name, source and positions, and suit only this quickjs.wasm. */
  export function compileBytecode(source: string, name: string, isModule: boolean): ArrayBuffer;
  /** As evalScript, under the name that it was compiled with. The bytes are not verified, so no other script may have made them. */
  export function evalBytecode(bytes: Bytes, name: string, lineOffset?: number): any;
  /** The same for compileModule. */
  export function loadModuleBytecode(bytes: Bytes, name: string, lineOffset?: number): Record<string, any>;
  /**
   * Makes stacks show a file's positions in its source. The table, which is not copied, has sorted runs of line, column,
   * source line and source column, from 1 and after the line offset. The last that is not past a position applies, or else the first.
   */
  export function setPositions(name: string, table: Int32Array): void;
  /** Returns the evalScript of a new set of standard globals. */
  export function newRealm(): typeof evalScript;
  /** Returns false if the task had to be stopped. */
  export function runWithin(milliseconds: number, task: () => void): boolean;
  /** The subject of the last match that the script's own code made, then the start and end of each group. Empty before the first. */
  export function lastMatch(): [subject?: string, ...bounds: number[]];
  export function enqueueJob(job: () => void): void;
  /** Runs microtasks until there are none. */
  export function runJobs(): void;
  /**
   * A value, undefined at first. Each `then`, `await` and enqueueJob keeps the one that is current when it is
   * registered, and its job runs with that. A change made in a job ends with the job.
   */
  export function getAsyncContext(): any;
  /** Returns the value that it replaces. */
  export function setAsyncContext(context: unknown): any;

  export const hooks: {
    /** Performs `import()`. The parent is a module's or a script's name. */
    importModule?: (args: unknown[], parent?: string) => Promise<unknown>;
    /** May return a better message for what JSON.parse is about to throw. */
    jsonError?: (error: unknown, text: string) => string | undefined;
    /** The initial Error.prepareStackTrace. It is only compared: C gives the same text. */
    formatStack?: (error: unknown, sites: unknown[]) => string;
    /** Called with a new error while Error.prepareStackTrace is any other function. */
    prepareStack?: (error: { stack: any }) => void;
    /** Names the module that an `import` means. Each word of its attributes follows the specifier after U+0001. */
    resolveModule?: (specifier: string, parent: string) => string;
    /** Must call compileModule or loadModuleBytecode for the name. Called only for a name not yet compiled. */
    loadModule?: (name: string) => void;
    /** Called when a promise is rejected with no handler, and again if it gains one. */
    rejection?: (promise: Promise<unknown>, reason: unknown, handled: boolean) => void;
    /** Called with the evalScript of each new realm. Must return nothing. */
    equipRealm?: (evaluate: typeof evalScript) => undefined;
    /** Performs an Atomics.wait whose value was as expected. */
    waitAlone?: (milliseconds: number) => string;
    /** Seconds east of UTC at a time in milliseconds, for Date. Unset means UTC. */
    localOffset?: (time: number) => number;
  };

  export function captureStackTrace(target: object, above?: Function): void;
  /** An object's internal class, such as "Map", "Map Iterator", "AsyncFunction", "Proxy" or "Module". */
  export function classOf(value: unknown): string | undefined;
  /** The state is 0 while pending, 1 when fulfilled and 2 when rejected. */
  export function promiseDetails(promise: Promise<unknown>): [state: number, result: unknown];
  /** Both are null once the proxy is revoked. */
  export function proxyDetails(value: unknown): [target: object | null, handler: object | null] | undefined;
  /** What an iterator of a Map or Set has left, with pairs flattened. */
  export function previewEntries(iterator: object): [entries: unknown[], pairs: boolean];
  export function nonIndexKeys(value: object, onlyEnumerable: boolean): PropertyKey[];
  export function detach(buffer: ArrayBuffer): void;
}

/** The loaders that bundle/packages.js lists. */
declare module 'ijfw:packages' {
  const packages: { events: () => typeof import('node:events') } & Record<string, () => any>;
  export = packages;
}

/** node-inspect-extracted. */
declare module 'ijfw:inspect' {
  const extracted: any;
  export = extracted;
}

/** acorn. */
declare module 'ijfw:parser' {
  export const Parser: any;
}
