// Node's older classes, which packages call without `new` and extend with `Base.call(this)`.
'use strict';

/** @typedef {(this: any, ...args: any[]) => any} Method */

/** @type {(name: string, Base: any, construct: Method, members?: Record<string, Method>) => any} */
function oldClass(name, Base, construct, members = {}) {
  /** @type {any} */
  const Type = /** @type {Method} */ (function (...args) {
    if (!(this instanceof Type)) return new Type(...args);
    construct.apply(this, args);
    return undefined;
  });
  Object.defineProperty(Type, 'name', { value: name });
  Object.defineProperties(Type.prototype, Object.getOwnPropertyDescriptors(members));
  Object.setPrototypeOf(Type.prototype, Base.prototype);
  return Base === Object ? Type : Object.setPrototypeOf(Type, Base);
}

module.exports = { oldClass };
