// Tells Quell which files are read, so that it can keep what they hold out of tests and reports.
'use strict';

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { precede } = require('./effects.cjs');

/** @type {Set<string>} */
const told = new Set();
let isTelling = false;

/**
 * Only the first call in a process counts.
 * @param {(message: object) => void} send
 */
function tellReads(send) {
  if (isTelling) return;
  isTelling = true;
  /** @param {any[]} args */
  const tell = ([target]) => {
    const name = target?.protocol === 'file:' ? fileURLToPath(target.href) : target;
    if (typeof name !== 'string' || name.includes('/node_modules/') || told.has(name)) return;
    told.add(name);
    send({ read: [path.resolve(name)] });
  };
  precede(fs, ['open', 'openSync', 'readFile', 'readFileSync', 'createReadStream'], tell);
  precede(fs.promises, ['open', 'readFile'], tell);
  syncBuiltinESMExports();
}

module.exports = { tellReads };
