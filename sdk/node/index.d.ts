/// <reference types="node" />

/** A function that scripts call as `host.NAME`. Its arguments come from the script, so check them. */
export type ToolFunction = (this: { /** Aborted when the run ends. */ signal: AbortSignal }, ...args: any[]) => unknown;

/** A function with what describes it. Nothing is checked against the schemas. */
export interface Tool {
  call: ToolFunction;
  description?: string;
  /** The JSON Schema of its one argument. */
  inputSchema?: object;
  outputSchema?: object;
  /** Whether the script awaits it, so that calls can overlap. True by default. */
  async?: boolean;
  /** A time limit for each call. The script's clock stands still while it waits. */
  waitMs?: number;
}

/** The fields of a batch request, and what the client does around it. */
export interface Options {
  /** `js`, which is the default, `ts` or `python`. */
  language?: string;
  args?: readonly string[];
  stdin?: string;
  /** Put into the scratch folder, by name. */
  files?: Record<string, string | Uint8Array>;
  /** The script's global variables. */
  inputs?: Record<string, unknown>;
  /** Asks for the last expression, as `result`. */
  returnValue?: boolean;
  /** Asks for the files that the script made or changed, as `files`. */
  returnFiles?: boolean;
  /** Lets a fleet run the script again if its worker is lost, though it may have had effects. */
  repeatable?: boolean;

  tools?: Record<string, ToolFunction | Tool>;
  /** Gets output as it is written. If it throws, the script is stopped. */
  onStdout?: (text: string) => unknown;
  onStderr?: (text: string) => unknown;
  /** Stops the script, and rejects the run with the signal's reason. */
  signal?: AbortSignal;

  /** Readable at `/project`. The client's folder by default. */
  projectRoot?: string;
  cwd?: 'scratch' | 'project';
  readPaths?: readonly string[];
  /** Readable and writable. */
  allowedPaths?: readonly string[];
  pythonPaths?: readonly string[];
  /** Patterns of project files to hide. They add to the client's. */
  hide?: readonly string[];
  overlay?: boolean;
  allowRun?: readonly string[];
  allowHosts?: readonly string[];
  /** Needs the native engine. */
  allowNet?: boolean;
  /** Adds to the client's. */
  env?: Record<string, string>;

  timeoutMs?: number;
  fuel?: number | bigint;
  memoryBytes?: number;
  diskBytes?: number;
  deterministic?: boolean;

  engine?: string;
  vmOnly?: boolean;
  sandbox?: string;
  allowDegraded?: boolean;
  /** Names the log folder. */
  sessionId?: string;
}

/** Where scripts run, and the options of every run and session. */
export interface ClientOptions extends Options {
  /** That of `ijfw-wasm serve`, to use in place of a child process. It needs the package `ws`. */
  url?: string | URL;
  /** For `url`. By default `IJFW_TOKEN`. */
  token?: string;
  /** The path of `ijfw-wasm`. By default `IJFW_WASM_BIN`, else the package's own, else the one on `PATH`. */
  command?: string;
  /** How many scripts run at once, beside those of sessions and tools: 1 to 256. */
  jobs?: number;
  /** 1 to 1,024, and 16 by default. */
  maxSessions?: number;
  /** False writes no log for each run. */
  log?: boolean;
  /** More flags for `ijfw-wasm batch`. */
  flags?: readonly string[];
}

/** How a script ended. A later release may add fields. */
export interface Result<T = unknown> {
  stdout: string;
  stderr: string;
  /** Null if the script was stopped. */
  exitCode: number | null;
  /** `exited`, or the limit that stopped it, such as `timeout`. */
  reason: string;
  /** With `returnValue`. An integer that a number would round is a bigint. */
  result?: T;
  /** The uncaught error that ended the script. */
  exception?: { type: string; message: string; traceback: string };
  /** With `returnFiles`. */
  files?: Record<string, Buffer>;
  warnings: string[];
  truncated: boolean;
  timedOut: boolean;
  signal: string | null;
  durationMs: number;
  queuedMs?: number;
  hostCalls?: number;
  fuelUsed: number | null;
  peakMemoryBytes: number | null;
  logPath: string | null;
  engine: string | null;
  sandbox: { kind: string | null; available: boolean; degraded: boolean };
  /** With `overlay`. */
  changes?: { path: string; kind: 'added' | 'modified' | 'deleted' }[] | null;
  patch?: string | null;
}

export interface SessionResult<T = unknown> extends Result<T> {
  /** The last expression, as `util.inspect` or `repr` shows it. */
  value: string | null;
  /** The run was stopped and undone. */
  rolledBack: boolean;
}

/** There is no result to give. */
export class ComputeError extends Error {
  constructor(message: string, code: string);
  /** Such as `COMPUTE_BAD_REQUEST`. */
  code: string;
}

/** An interpreter that keeps its variables and files. Its runs take turns. */
export interface Session extends AsyncDisposable {
  /** Runs a script. Of the grants and limits, only the timeout may vary. */
  run<T = unknown>(script: string, options?: Options): Promise<SessionResult<T>>;
  /** Makes a copy, after the earlier runs, which shares nothing with the session afterwards. */
  fork(): Promise<Session>;
  /** Ends the session, after its earlier runs. */
  close(): Promise<void>;
}

/** Runs scripts in one child process, which starts at the first run and keeps no idle program alive. */
export class Client implements AsyncDisposable {
  constructor(options?: ClientOptions);
  /** Runs a script. One that fails or meets a limit gives a result too. */
  run<T = unknown>(script: string, options?: Options): Promise<Result<T>>;
  /** Returns a session, which opens at its first run. */
  session(options?: Options): Session;
  /** Stops any scripts, and ends the sessions and the child process. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** Runs a script as {@link Client.run} does, on a client that the whole program shares. */
export function run<T = unknown>(script: string, options?: Options): Promise<Result<T>>;

/** {@link run} in the form of `@ijfw/memory-server`, where `allowNet` also selects the native engine. */
export function runCompute(options: Options & { language: string; script: string }): Promise<Result>;

/** Waits for the shared client's runs, and ends its child process. A program need not call it in order to exit. */
export function close(): Promise<void>;
