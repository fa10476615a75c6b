// Runs a test file through node:test, following it by hooks that come before and after the file's own.
'use strict';

const { afterEach, beforeEach, test } = require('node:test');
const native = require('./preload.cjs');

const LAST = 'quell: the end of the file';

/** @param {Observer} observer */
async function runTests(observer) {
  /** The outermost test that is running. Its subtests are part of it. @type {any} */
  let running = null;
  let name = '';
  beforeEach((/** @type {any} */ context) => {
    if (running || context.name === LAST) return;
    name = observer.name([context.fullName]);
    // A failing hook is the one way to keep a test that is already declared from running.
    if (!observer.wants(name)) throw new Error('not wanted');
    running = context;
    observer.begin(name);
  });
  afterEach((/** @type {any} */ context) => {
    if (context !== running) return;
    running = null;
    const { error } = context;
    const status = !error ? 'passed' : error.failureType === 'hookFailed' ? 'errored' : 'failed';
    observer.end(name, status, error?.cause ?? error);
  });
  await native.load(native.file);
  // Tests at the top of a file run in order, so this one comes after them all.
  await new Promise((resolve) => test(LAST, () => resolve(null)));
}

native.work({ runTests });
