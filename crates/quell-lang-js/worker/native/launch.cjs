// Starts a process in which node itself loads the project's code.
'use strict';

const { spawn } = require('node:child_process');
const { once } = require('node:events');
const Module = require('node:module');
const path = require('node:path');
const overlay = require('../overlay.cjs');
const { SetupError } = require('../project.cjs');

/**
 * @param {Start} start
 * @param {string[]} command Node's flags, the script and its arguments.
 * @returns {Adapter['execute']}
 */
function launcher(start, command) {
  if (!Module.register)
    throw new SetupError(`node ${process.version} is too old`, 'Quell needs node 20.16 or later.');
  return async (file, line) => {
    const child = spawn(process.execPath, ['--require', path.join(__dirname, 'preload.cjs'), ...command], {
      env: { ...process.env, ...line.remote(), TS_NODE_TRANSPILE_ONLY: 'true' },
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    child.stdin
      .on('error', () => {})
      .end(JSON.stringify({ texts: overlay.servedTexts(), root: start.root + path.sep, file }));
    let complaint = '';
    child.stderr.on('data', (text) => (complaint = (complaint + text).slice(0, 1000)));
    await once(child, 'exit');
    return complaint.trim();
  };
}

module.exports = { launcher };
