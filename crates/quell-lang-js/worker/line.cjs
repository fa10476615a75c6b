// The host's end of the line to an agent, which may be in another process.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const path = require('node:path');
const { encode, forward } = require('./replies.cjs');

const OBSERVATION = '{"observation"';

/** @implements {Line} */
class AgentLine {
  /** @param {string} temp */
  constructor(temp) {
    this.pipes = path.join(temp, `agent-${process.pid}`);
    /** @type {(message: any) => void} */
    this.onMessage = () => {};
    /** @type {unknown[]} */
    this.queue = [];
    /** @type {((message: unknown) => void) | null} */
    this.waiting = null;
    /** @type {net.Socket | null} */
    this.output = null;
  }

  /** @param {unknown} message */
  post(message) {
    const { output, waiting } = this;
    this.waiting = null;
    if (output) output.write(encode(message));
    else if (waiting) waiting(message);
    else this.queue.push(message);
  }

  /** @returns {Link} */
  local() {
    return {
      receive: async () =>
        this.queue.length > 0 ? this.queue.shift() : new Promise((take) => (this.waiting = take)),
      send: (message) => this.onMessage(message),
    };
  }

  /** Named pipes, because a runner starts its own processes and a sandbox may refuse sockets. */
  remote() {
    if (!this.output) {
      const names = [`${this.pipes}.in`, `${this.pipes}.out`];
      execFileSync('mkfifo', names);
      const [output, input] = names.map((name) => fs.openSync(name, fs.constants.O_RDWR));
      this.output = new net.Socket({ fd: output, readable: false });
      this.listen(new net.Socket({ fd: input, writable: false }));
      for (const message of this.queue.splice(0)) this.post(message);
    }
    return { QUELL_PIPES: this.pipes };
  }

  /** @param {net.Socket} input */
  listen(input) {
    let rest = '';
    input.setEncoding('utf8').on('data', (chunk) => {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop() ?? '';
      let unread = '';
      for (const line of lines) {
        if (line.startsWith(OBSERVATION)) {
          unread += `${line}\n`;
        } else {
          forward(unread);
          unread = '';
          this.onMessage(JSON.parse(line));
        }
      }
      forward(unread);
    });
  }
}

module.exports = { AgentLine };
