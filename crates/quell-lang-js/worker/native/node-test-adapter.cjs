// node:test, in a process of its own for each pass, since it runs its tests only once.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { launcher } = require('./launch.cjs');

const NAMED_AS_TEST = /(^|\/)(test\/.*|test|test-[^/]*|[^/]*[._-]test)\.[cm]?[jt]s$/;

/**
 * The files below a folder, relative to the working one.
 * @param {string} folder
 * @returns {string[]}
 */
function filesBelow(folder) {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const own = entries.filter(({ name }) => name !== 'node_modules' && !name.startsWith('.'));
  return own.flatMap((entry) =>
    entry.isDirectory() ? filesBelow(path.join(folder, entry.name)) : [path.join(folder, entry.name)],
  );
}

/**
 * @param {string} given A file, a folder or a glob.
 * @returns {(file: string) => boolean}
 */
function matcher(given) {
  const parts = /** @type {Record<string, string>} */ ({
    '**/': '(.*/)?',
    '*': '[^/]*',
    '{': '(',
    '}': ')',
    ',': '|',
  });
  const source = path
    .normalize(given)
    .replace(/\/$/, '')
    .replace(/\*\*\/|[^\w/-]/g, (part) => parts[part] ?? `\\${part}`);
  const [whole, folder] = [new RegExp(`^${source}$`), new RegExp(`^${source}/`)];
  return (file) => whole.test(file) || (folder.test(file) && NAMED_AS_TEST.test(file));
}

/**
 * @param {Start} start
 * @returns {Promise<Adapter>}
 */
async function open(start) {
  const { paths, node_flags: flags } = start.settings;
  const matchers =
    paths.length > 0 ? paths.map(matcher) : [(/** @type {string} */ file) => NAMED_AS_TEST.test(file)];
  return {
    canRepeat: false,
    execute: launcher(start, [...flags, path.join(__dirname, 'node-test-agent.cjs')]),
    testFiles: async () =>
      filesBelow('.')
        .filter((file) => matchers.some((it) => it(file)))
        .map((file) => path.resolve(file)),
  };
}

module.exports = { open };
