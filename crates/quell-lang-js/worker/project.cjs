// The project's own packages.
'use strict';

const { createRequire } = require('node:module');
const path = require('node:path');

/** Something that the user has to install or set. */
class SetupError extends Error {
  /**
   * @param {string} problem
   * @param {string} advice
   */
  constructor(problem, advice) {
    super(problem);
    this.advice = advice;
  }
}

/**
 * @param {Start} start
 * @param {any} cause
 */
function cannotStart({ settings: { framework } }, cause) {
  const problem = `${framework} cannot start: ${cause?.message ?? cause}`;
  return new SetupError(problem, `Check that ${framework} runs in ${process.cwd()}.`);
}

/**
 * A `require` as the last of these packages has it. Each is found from the one before, since a
 * package manager may hide the dependencies of a dependency.
 * @param {string[]} chain
 */
function requireWithin(...chain) {
  let within = createRequire(path.join(process.cwd(), 'package.json'));
  for (const name of chain) within = createRequire(within.resolve(`${name}/package.json`));
  return within;
}

module.exports = { SetupError, cannotStart, requireWithin };
