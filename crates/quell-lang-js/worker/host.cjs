// Turns Quell's requests into jobs for the runner.
'use strict';

const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { AgentLine } = require('./line.cjs');
const overlay = require('./overlay.cjs');
const { cannotStart } = require('./project.cjs');
const { send } = require('./replies.cjs');
const { groupTrials, servingOf } = require('./trials.cjs');
const { typeErrors } = require('./type-errors.cjs');

/** How long the last words of an agent in another process may be on their way. */
const FAREWELL_MS = 500;

const exit = process.exit.bind(process);

class Host {
  /**
   * @param {Start} start
   * @param {Adapter} adapter
   */
  constructor(start, adapter) {
    this.start = start;
    this.adapter = adapter;
    this.line = new AgentLine(start.temp);
    /** @type {Texts} */
    this.watched = Object.fromEntries(start.watched.map((file) => [this.absolute(file.path), file.text]));
    /** @type {{file: string, state: string | null, ended: Promise<void>} | null} */
    this.probing = null;
    this.onBatchDone = () => {};
    this.isSharing = false;
  }

  /** @param {string} file */
  absolute(file) {
    return path.join(this.start.root, file);
  }

  /** @param {{files: string[], skip: {file: string, name: string}[]}} request */
  async survey({ files, skip }) {
    await this.serve(this.watched);
    const found = async () =>
      (await this.adapter.testFiles()).map((file) => path.relative(this.start.root, file));
    for (const file of files.length > 0 ? files : (await found()).sort()) {
      const skipped = skip.filter((test) => test.file === file).map((test) => test.name);
      if (skipped.includes('')) continue;
      send({ begin: { file, name: '' } });
      const pass = { names: null, skip: skipped, switches: [], stopsAtFailure: false };
      await this.execute('survey', file, [pass], (message) => message.trial || send(message));
    }
  }

  /** Lets the existing tests of the next run follow one another in one start. */
  shareNextRun() {
    this.isSharing = this.adapter.canRepeat;
    send({ answer: this.isSharing });
  }

  /** @param {any} request */
  async run({ trials, texts }) {
    const { isSharing } = this;
    this.isSharing = false;
    for (const { serving, kind, parts, isOneTrial } of groupTrials(
      trials,
      texts,
      this.start.root,
      this.adapter.canRepeat,
      isSharing,
    )) {
      await this.serve(serving);
      const whole = { violation_loaded: false, effects: /** @type {string[]} */ ([]) };
      let hasFailed = false;
      for (const { file, passes } of parts) {
        if (hasFailed && passes[0].stopsAtFailure) break;
        await this.execute(kind, file, passes, (message) => {
          hasFailed ||= message.test?.status === 'failed';
          if (!message.trial || !isOneTrial) return send(message);
          whole.violation_loaded ||= message.trial.violation_loaded;
          whole.effects.push(...message.trial.effects);
        });
      }
      if (isOneTrial) send({ trial: whole });
    }
  }

  /** @param {any} request */
  async probe({ source, test_file: file, probes, operands, in_detail: inDetail, violation, texts }) {
    const violated = servingOf(violation, texts, this.start.root);
    const serving = { ...this.watched, ...violated.texts };
    const test = this.absolute(file);
    if (!overlay.isOnDisk(test)) serving[test] = '';
    if (this.probing?.file !== file || !overlay.isServing(serving)) await this.serve(serving);
    this.probing ??= {
      file,
      state: null,
      ended: this.execute('probes', file, [], (message) =>
        message.batchDone ? this.onBatchDone() : send(message),
      ),
    };
    // Searching goes on in the modules as they are. What is to be relied on gets new ones.
    const state = inDetail || violation ? null : source;
    const isFresh = state === null || state !== this.probing.state;
    this.probing.state = state;
    const done = new Promise((resolve) => (this.onBatchDone = () => resolve(null)));
    this.line.post({ probes, operands, inDetail, switches: violated.switches, isFresh });
    await Promise.race([done, this.probing.ended]);
  }

  /** @param {{path: string, text: string}} request */
  async typeErrors(request) {
    await this.serve({});
    send({ answer: typeErrors(this.absolute(request.path), request.text) });
  }

  /** @param {Texts} texts */
  async serve(texts) {
    if (this.probing) {
      this.line.post(null);
      await this.probing.ended;
      this.probing = null;
    }
    overlay.serve(texts);
  }

  /**
   * @param {Job['kind']} kind
   * @param {string} file
   * @param {Pass[]} passes
   * @param {(message: any) => void} onMessage
   */
  async execute(kind, file, passes, onMessage) {
    const { root, temp, hit_limit: hitLimit } = this.start;
    let hasStarted = false;
    const farewell = new Promise((resolve) => {
      this.line.onMessage = (message) => {
        if (message.hello) hasStarted = true;
        else if (message.farewell) resolve(true);
        else onMessage(message);
      };
    });
    this.line.post({ kind, root, temp, file, passes, hitLimit });
    const complaint = await this.adapter.execute(this.absolute(file), this.line);
    if (await Promise.race([farewell, sleep(FAREWELL_MS)])) return;
    if (kind === 'probes' && !hasStarted) throw cannotStart(this.start, complaint);
    // The agent's process died. Quell knows which test was running, and starts afresh.
    exit(1);
  }
}

module.exports = { Host };
