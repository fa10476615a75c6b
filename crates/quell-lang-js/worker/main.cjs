// The host: answers Quell's requests by starting the project's runner with an agent inside it.
'use strict';

const net = require('node:net');
const readline = require('node:readline');
const { send } = require('./replies.cjs');
const { SetupError, cannotStart } = require('./project.cjs');
const { Host } = require('./host.cjs');

const ADAPTERS = {
  jest: './jest/adapter.cjs',
  vitest: './vitest/adapter.cjs',
  mocha: './native/mocha-adapter.cjs',
  'node:test': './native/node-test-adapter.cjs',
};

const exit = process.exit.bind(process);

/** @param {Start} start */
async function open(start) {
  // The runner has to find the overlay in place when it first loads `fs`.
  require('./overlay.cjs');
  require('./agent/reads.cjs').tellReads(send);
  // A global set-up file runs in this process, and may load watched code.
  Object.assign(globalThis, { __quell: require('./agent/marks.cjs').api });
  try {
    return new Host(start, await require(ADAPTERS[start.settings.framework]).open(start));
  } catch (error) {
    throw error instanceof SetupError ? error : cannotStart(start, error);
  }
}

async function main() {
  /** @type {any} */
  let host;
  const input = new net.Socket({ fd: 3, writable: false });
  for await (const line of readline.createInterface({ input })) {
    const request = JSON.parse(line);
    try {
      if (request.op === 'start') host = await open(request);
      else await host[request.op](request);
      send('done');
    } catch (error) {
      if (error instanceof SetupError) send({ setup: { problem: error.message, advice: error.advice } });
      else send({ error: error instanceof Error ? error.stack : String(error) });
    }
  }
  exit(0);
}

main();
