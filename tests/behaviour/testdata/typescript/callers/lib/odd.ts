import { even } from './even';
export function odd(n: number): boolean { return n !== 0 && even(n - 1); }
