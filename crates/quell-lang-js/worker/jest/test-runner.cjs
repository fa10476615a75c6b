// What jest calls in place of jest-circus, once a test file's environment is ready.
'use strict';

const HANDOVER = Symbol.for('quell.jest');

/** @param {unknown[]} args */
module.exports = (...args) => /** @type {any} */ (globalThis)[HANDOVER](...args);
