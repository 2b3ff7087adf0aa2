export { Shape, area } from './shape.js';
export * from './direction';
export type Unused = never;
