// Module hooks that serve the script's source under its own name, and look in the
// project for what the script cannot find beside itself.
'use strict';

/** @typedef {{main?: string, source: string, script: string, root?: string}} Settings */
/** @typedef {(request: string, context: any, next: (request: string, context: any) => any) => any} Hook */

/** @type {Settings} */
let settings;

/** @param {Settings} data */
function initialize(data) {
  settings = data;
}

/** @type {(request: string, parent: string | undefined, error: any) => boolean} */
function mayBeInProject(request, parent, error) {
  if (!settings.root || !/MODULE_NOT_FOUND|IMPORT_NOT_DEFINED/.test(error?.code)) return false;
  return !request.startsWith('.') || parent === settings.script;
}

/** @type {(...args: Parameters<Hook>) => Promise<any>} */
async function resolve(request, context, next) {
  if (request === settings.main) return { url: request, shortCircuit: true };
  try {
    return await next(request, context);
  } catch (error) {
    if (!mayBeInProject(request, context.parentURL, error)) throw error;
    return next(request, { ...context, parentURL: settings.root });
  }
}

/** @type {Hook} */
function resolveNow(request, context, next) {
  if (request === settings.main) return { url: request, shortCircuit: true };
  try {
    return next(request, context);
  } catch (error) {
    if (!mayBeInProject(request, context.parentURL, error)) throw error;
    return next(request, { ...context, parentURL: settings.root });
  }
}

/** @type {Hook} */
function load(url, context, next) {
  return url === settings.main ? { format: 'module', source: settings.source, shortCircuit: true } : next(url, context);
}

/**
 * Returns the hooks for a Node that can run them on its main thread.
 * @param {Settings} data
 */
function synchronous(data) {
  initialize(data);
  return { resolve: resolveNow, load };
}

module.exports = { initialize, resolve, load, synchronous };
