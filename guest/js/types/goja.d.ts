/** What engine/goja/internal/vm gives to the layer in ../goja. Scripts never see it. */
declare module 'ijfw:goja' {
  export const script: {
    name: string;
    source: string;
    /** Columns that a wrapper adds to the first line. */
    shift: number;
  };
  /** Runs the script's top level. */
  export function runScript(): void;
  /** Ends the run with status 1. `missing` is the undefined global that caused it, if any. */
  export function fail(report: string, missing: string): void;
  export function write(stream: 1 | 2, text: string): void;
  /** Milliseconds since the start of the run. */
  export function now(): number;
  /** Returns early if the run is stopped. */
  export function sleep(milliseconds: number): void;

  export const classOf: typeof import('ijfw:native').classOf;
  export const promiseDetails: typeof import('ijfw:native').promiseDetails;
  export const proxyDetails: typeof import('ijfw:native').proxyDetails;
  /** The own string keys of an array or typed array, but for its indexes and length. */
  export function namedKeys(array: object): string[];
  /** Saves the place of a Map's or Set's iterator. */
  export function markIterator(iterator: object): [rewind: () => void, pairs: boolean];
}
