export enum Colour { Red = 'red' }
export function half(n: number) { return n / 2; }
