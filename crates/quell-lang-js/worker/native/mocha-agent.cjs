// Runs a test file through mocha, once for each pass.
'use strict';

const path = require('node:path');
const { requireWithin } = require('../project.cjs');
const native = require('./preload.cjs');

const within = requireWithin('mocha');
const Mocha = within('./lib/mocha.js');
const { file: setUpFiles = [], require: required = [], ...options } = JSON.parse(process.argv.splice(2)[0]);

/**
 * Drops the tests that are not wanted, and the suites that this leaves empty.
 * @param {any} suite
 * @param {Observer} observer
 * @param {Map<any, string>} names
 */
function select(suite, observer, names) {
  suite.tests = suite.tests.filter((/** @type {any} */ test) => {
    const name = observer.name(test.titlePath());
    return observer.wants(name) && names.set(test, name);
  });
  suite.suites = suite.suites.filter((/** @type {any} */ child) => select(child, observer, names));
  return suite.tests.length + suite.suites.length > 0;
}

/**
 * @param {object} plugins
 * @param {Observer} observer
 */
async function runTests(plugins, observer) {
  const mocha = new Mocha({
    ...options,
    ...plugins,
    reporter: function () {},
    parallel: false,
    bail: false,
    retries: 0,
  });
  for (const file of [...[setUpFiles].flat().map((it) => path.resolve(it)), native.file]) {
    mocha.suite.emit('pre-require', globalThis, file, mocha);
    mocha.suite.emit('require', await native.load(file), file, mocha);
    mocha.suite.emit('post-require', globalThis, file, mocha);
  }
  /** @type {Map<any, string>} */
  const names = new Map();
  select(mocha.suite, observer, names);
  await new Promise((resolve) => {
    const runner = mocha.run(resolve);
    /** @type {(test: any, status: string, error?: unknown) => void} */
    const end = (test, status, error) => {
      const name = names.get(test);
      if (name !== undefined && names.delete(test)) observer.end(name, status, error);
    };
    runner.on('test', (/** @type {any} */ test) => {
      const name = names.get(test) ?? '';
      if (observer.wants(name)) observer.begin(name);
      else test.pending = names.delete(test);
    });
    runner.on('pass', (/** @type {any} */ test) => end(test, 'passed'));
    runner.on('pending', (/** @type {any} */ test) => end(test, 'not-run'));
    runner.on('fail', (/** @type {any} */ runnable, /** @type {unknown} */ error) => {
      if (runnable.type === 'hook')
        runnable.parent.eachTest((/** @type {any} */ test) => end(test, 'errored', error));
      else end(runnable, 'failed', error);
    });
  });
}

/** @type {Promise<object> | undefined} */
let plugins;

/** Runs what `--require` names, once the first pass has said which code is wrong. */
const setUp = () => (plugins ??= within('./lib/cli/run-helpers.js').handleRequires([required].flat()));

native.work({ setUp, runTests: async (observer) => runTests(await setUp(), observer) });
