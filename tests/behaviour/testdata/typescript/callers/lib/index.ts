export { add } from './add';
export { Colour, half } from './more';
