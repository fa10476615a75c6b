// The agent's end of the named pipes to a host in another process.
'use strict';

const { openSync, readSync } = require('node:fs');
const { encode, write } = require('../replies.cjs');

const { parse } = JSON;

/** @returns {Link} */
function connect() {
  const input = openSync(`${process.env.QUELL_PIPES}.in`, 'r');
  const output = openSync(`${process.env.QUELL_PIPES}.out`, 'w');
  let unread = Buffer.alloc(0);

  async function receive() {
    const chunks = [unread];
    while (!chunks[chunks.length - 1].includes('\n')) {
      const chunk = Buffer.allocUnsafe(1 << 16);
      const size = readSync(input, chunk);
      if (size === 0) return null;
      chunks.push(chunk.subarray(0, size));
    }
    const all = Buffer.concat(chunks);
    const end = all.indexOf('\n');
    unread = all.subarray(end + 1);
    return parse(all.toString('utf8', 0, end));
  }

  return { receive, send: (message) => write(output, encode(message)) };
}

module.exports = { connect };
