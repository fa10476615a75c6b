// Reports a cold run of mocha or node:test in the form that jest and vitest use.
'use strict';

const fs = require('node:fs');

/** @type {Map<string, object[]>} */
const files = new Map();

/**
 * @param {string} file
 * @param {string[]} titles
 * @param {string} status
 * @param {any} [error]
 */
function add(file, titles, status, error) {
  const failureMessages = error ? [String(error.cause?.message ?? error.message)] : [];
  const result = { ancestorTitles: titles.slice(0, -1), title: titles.at(-1), status, failureMessages };
  if (!files.get(file)?.push(result)) files.set(file, [result]);
}

function save() {
  const testResults = [...files].map(([name, assertionResults]) => ({ name, assertionResults }));
  fs.writeFileSync(String(process.env.QUELL_RESULTS), JSON.stringify({ testResults }));
}

/** @param {any} runner */
function followMocha(runner) {
  for (const [event, status] of [
    ['pass', 'passed'],
    ['fail', 'failed'],
    ['pending', 'pending'],
  ]) {
    runner.on(event, (/** @type {any} */ test, /** @type {unknown} */ error) =>
      add(test.file ?? '', test.titlePath(), status, error),
    );
  }
  runner.on('end', save);
}

/** @param {AsyncIterable<any>} events */
async function* followNodeTest(events) {
  /** @type {string[]} */
  const titles = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if ((type === 'test:pass' || type === 'test:fail') && data.details.type !== 'suite') {
      const status = data.skip || data.todo ? 'pending' : type === 'test:pass' ? 'passed' : 'failed';
      const own = data.name === data.file ? [''] : titles.slice(0, data.nesting + 1);
      add(data.file?.replace(/^file:\/\//, '') ?? '', own, status, data.details.error);
    }
  }
  save();
  yield '';
}

module.exports = process.env.QUELL_FRAMEWORK === 'mocha' ? followMocha : followNodeTest;
