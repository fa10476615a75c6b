// Lines of JSON, written at once so that a hang that follows cannot hold them back.
'use strict';

const { writeSync } = require('node:fs');

const { stringify } = JSON;
const LONE_SURROGATE = /\\\\|\\ud[89a-f][0-9a-f]{2}/g;
const REPLIES = 4;

/**
 * @param {number} descriptor
 * @param {string | Buffer} text
 */
function write(descriptor, text) {
  const bytes = typeof text === 'string' ? Buffer.from(text) : text;
  for (let sent = 0; sent < bytes.length;) sent += writeSync(descriptor, bytes, sent);
}

/** @param {unknown} message */
function encode(message) {
  return `${stringify(message).replace(LONE_SURROGATE, (found) => (found.length > 2 ? '\ufffd' : found))}\n`;
}

/** @param {unknown} message */
const send = (message) => write(REPLIES, encode(message));

/** @param {string} lines */
const forward = (lines) => write(REPLIES, lines);

module.exports = { encode, forward, send, write };
