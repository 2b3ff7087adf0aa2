// A stack is worded when it is first read.
const { inspect } = require('util');

const withoutFrames = (error) => inspect(error).replace(/\n +at .*?( \{)?$/gm, '$1');
class ValidationError extends Error {
  constructor(message, field) {
    super(message);
    this.name = 'ValidationError';
    this.field = field;
  }
}
class Missing extends Error {
  name = 'Missing';
}
function Old(message) {
  Error.captureStackTrace(this, Old);
  Object.assign(this, { name: 'Old', message });
}
console.log(withoutFrames(new ValidationError('bad', 'sku')), withoutFrames(new Missing('gone')), new Old('style').stack.split('\n')[0]);

const error = new Error('one');
error.message = 'two';
console.log(error.stack.split('\n')[0]);
error.message = 'three';
console.log(error.stack.split('\n')[0], Object.keys(error));
error.stack = 'replaced';
console.log(error.stack, Object.freeze(new Error('frozen')).stack.split('\n')[0]);
console.log(new Error('quote\n    at quoted').stack.split('at quoted').length);

const initial = Error.prepareStackTrace;
Error.prepareStackTrace = (cause, sites) => `!${initial(cause, sites.slice(0, 0))}`;
console.log(new Error('custom').stack);
Error.prepareStackTrace = initial;
console.log(new Error('usual').stack.split('\n')[0]);
