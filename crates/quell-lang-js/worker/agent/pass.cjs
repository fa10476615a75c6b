// One pass over the tests of a file: a survey of it, or a trial.
'use strict';

const { stripVTControlCharacters } = require('node:util');
const { effects, guardRealm, takeEffects } = require('./effects.cjs');
const { tellEnvironment } = require('./environment.cjs');
const { state, takeHits } = require('./marks.cjs');

const TIMEOUT =
  /^(thrown: ")?(Exceeded timeout of|Test timed out in|Timeout of \d+ms exceeded|test timed out after)/;
const REFUSED_BY_SANDBOX = /\b(EACCES|EPERM|EROFS|ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b.*/;

const now = process.hrtime.bigint;

/** @param {any} error */
function messageOf(error) {
  const text =
    typeof error?.message === 'string' ? error.message : typeof error === 'object' ? '' : String(error ?? '');
  return stripVTControlCharacters(text).replace(/\s+/g, ' ').trim().slice(0, 2000);
}

/** @implements {Observer} */
class PassObserver {
  /**
   * @param {Job} job
   * @param {Pass} pass
   * @param {Link} link
   */
  constructor(job, pass, link) {
    this.job = job;
    this.pass = pass;
    this.link = link;
    this.wanted = pass.names && new Set(pass.names);
    /** @type {Map<string, number>} */
    this.namesakes = new Map();
    /** @type {any} */
    this.realm = globalThis;
    this.hasFailed = false;
    this.began = now();
  }

  /** @param {string[]} titles */
  name(titles) {
    const name = titles.join(' > ');
    const count = (this.namesakes.get(name) ?? 0) + 1;
    this.namesakes.set(name, count);
    return count > 1 ? `${name} #${count}` : name;
  }

  /** @param {string} name */
  wants(name) {
    if (this.hasFailed && this.pass.stopsAtFailure) return false;
    return this.wanted ? this.wanted.has(name) : !this.pass.skip.includes(name);
  }

  /** @param {string} name */
  begin(name) {
    this.noteLoad();
    this.link.send({ begin: { file: this.job.file, name } });
    effects.temp = this.job.kind === 'candidates' ? this.job.temp : null;
    effects.hasExited = false;
    this.began = now();
  }

  /** @type {Observer['end']} */
  end(name, reported, error) {
    effects.temp = null;
    let [status, message] = [reported, messageOf(error)];
    if (effects.hasExited) [status, message] = ['crashed', 'it called process.exit'];
    else if (state.isStopped) [status, message] = ['timed-out', 'it loops for ever'];
    else if (status === 'failed' && TIMEOUT.test(message)) status = 'timed-out';
    this.hasFailed ||= status === 'failed';
    effects.hasExited = false;
    this.tell(message);
    const micros = Number((now() - this.began) / 1000n);
    this.link.send({ test: { file: this.job.file, name, status, message, micros, hits: takeHits() } });
  }

  /** @param {unknown} error */
  broken(error) {
    const { file } = this.job;
    const message = messageOf(error);
    this.tell(message);
    if (!this.wanted) this.link.send({ broken: { file, message } });
    for (const name of this.wanted ?? [])
      this.link.send({ test: { file, name, status: 'errored', message } });
  }

  /** @param {string} message What is about to be sent. */
  tell(message) {
    if (message) tellEnvironment(this.realm, this.link);
    const blocked = this.job.kind === 'survey' && REFUSED_BY_SANDBOX.exec(message);
    if (blocked) this.link.send({ blocked: blocked[0].slice(0, 200) });
  }

  noteLoad() {
    const load = takeHits();
    if (load.length > 0) this.link.send({ load });
  }
}

/**
 * @param {Job} job
 * @param {Pass} pass
 * @param {Stage} stage
 * @param {Link} link
 */
async function runPass(job, pass, stage, link) {
  const observer = new PassObserver(job, pass, link);
  state.switches = pass.switches;
  state.loaded.clear();
  try {
    observer.realm = await stage.refresh();
    guardRealm(observer.realm);
    await stage.runTests(observer);
  } catch (error) {
    observer.broken(error);
  }
  observer.noteLoad();
  const isLoaded = pass.switches.some((number) => state.loaded.has(number));
  link.send({ trial: { violation_loaded: isLoaded, effects: takeEffects() } });
  state.switches = [];
}

module.exports = { runPass };
