// DOMException.
'use strict';

const { defineInterface } = require('./interface');

/** The legacy codes, from 1. */
const CODES = `IndexSize:INDEX_SIZE DOMStringSize:DOMSTRING_SIZE HierarchyRequest:HIERARCHY_REQUEST WrongDocument:WRONG_DOCUMENT
  InvalidCharacter:INVALID_CHARACTER NoDataAllowed:NO_DATA_ALLOWED NoModificationAllowed:NO_MODIFICATION_ALLOWED NotFound:NOT_FOUND
  NotSupported:NOT_SUPPORTED InUseAttribute:INUSE_ATTRIBUTE InvalidState:INVALID_STATE Syntax:SYNTAX
  InvalidModification:INVALID_MODIFICATION Namespace:NAMESPACE InvalidAccess:INVALID_ACCESS Validation:VALIDATION
  TypeMismatch:TYPE_MISMATCH Security:SECURITY Network:NETWORK Abort:ABORT URLMismatch:URL_MISMATCH QuotaExceeded:QUOTA_EXCEEDED
  Timeout:TIMEOUT InvalidNodeType:INVALID_NODE_TYPE DataClone:DATA_CLONE`.split(/\s+/).map((pair) => pair.split(':'));

class DOMException {
  #message;
  #name;

  /** @param {any} [options] a name, or `name` and `cause` */
  constructor(message = '', options = 'Error') {
    const isObject = typeof options === 'object' && options !== null;
    this.#message = `${message}`;
    this.#name = `${isObject ? options.name ?? 'Error' : options}`;
    const stack = `${new Error().stack}`.replace('Error', () => Error.prototype.toString.call(this));
    Object.defineProperty(this, 'stack', { value: stack, writable: true, configurable: true });
    if (isObject && 'cause' in options) Object.defineProperty(this, 'cause', { value: options.cause, writable: true, configurable: true });
  }

  get name() { return this.#name; }
  get message() { return this.#message; }
  get code() { return CODES.findIndex(([name]) => `${name}Error` === this.#name) + 1; }
}

Object.setPrototypeOf(DOMException.prototype, Error.prototype);
defineInterface(DOMException);
CODES.forEach(([, constant], index) => {
  for (const owner of [DOMException, DOMException.prototype]) {
    Object.defineProperty(owner, `${constant}_ERR`, { value: index + 1, enumerable: true });
  }
});

module.exports = { DOMException };
