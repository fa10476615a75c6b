// Mocha, in a process of its own for each job.
'use strict';

const path = require('node:path');
const { requireWithin } = require('../project.cjs');
const { launcher } = require('./launch.cjs');

/**
 * @param {Start} start
 * @returns {Promise<Adapter>}
 */
async function open(start) {
  const mocha = requireWithin('mocha');
  const options = mocha('./lib/cli/options.js').loadOptions(start.settings.arguments);
  const { isNodeFlag, unparseNodeFlags } = mocha('./lib/cli/node-flags.js');
  const forNode = Object.fromEntries(Object.entries(options).filter(([name]) => isNodeFlag(name)));
  const flags = [
    ...unparseNodeFlags(forNode),
    ...[options['node-option'] ?? []].flat().map((flag) => `--${flag}`),
  ];
  const script = path.join(__dirname, 'mocha-agent.cjs');

  return {
    // Set-up files run once for a process, and may hold on to the project's modules.
    canRepeat: [options.file ?? [], options.require ?? []]
      .flat()
      .every((name) => !/^\.|^(test|spec)s?\//.test(name)),
    execute: launcher(start, [...start.settings.node_flags, ...flags, script, JSON.stringify(options)]),
    async testFiles() {
      const lookUp = mocha('./lib/cli/lookup-files.js');
      const specs = [...options._, ...[options.spec ?? []].flat()];
      const extensions = [options.extension].flat().flatMap((list) => list.split(','));
      const find = (/** @type {string} */ spec) => {
        try {
          return [lookUp(spec, extensions, options.recursive)].flat().map((file) => path.resolve(file));
        } catch {
          return [];
        }
      };
      const ignored = new Set([options.ignore ?? [], options.file ?? []].flat().flatMap(find));
      return [...new Set((specs.length > 0 ? specs : ['./test']).flatMap(find))].filter(
        (file) => !ignored.has(file),
      );
    },
  };
}

module.exports = { open };
