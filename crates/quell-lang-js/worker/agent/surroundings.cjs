// What probes find around them: seeded randomness, a watched clock, no output and no lasting timers.
'use strict';

const crypto = require('node:crypto');
const { syncBuiltinESMExports } = require('node:module');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const { effects, precede } = require('./effects.cjs');

/** How long a probe may wait for a timer or a file. */
const PATIENCE_MS = 40;
const STRAY_EVENTS = ['uncaughtException', 'unhandledRejection'];
const PRINTERS = ['log', 'info', 'warn', 'error', 'debug', 'trace', 'table', 'dir'];

const ignore = () => true;
const clock = performance.now.bind(performance);
const resources = () => /** @type {any} */ (process).getActiveResourcesInfo().length;

/** The surroundings that hear of any use of the shared sources of randomness. @type {Surroundings | null} */
let current = null;

precede(crypto, ['randomBytes', 'randomUUID', 'randomInt', 'randomFillSync'], () => current?.noteVolatile());
syncBuiltinESMExports();

const homeZone = process.env.TZ;

/**
 * Repeats of a probe differ in their zone, which shows what depends on it or on the time of day.
 * @param {number} seed Zero for the machine's own zone.
 */
function moveTimeZone(seed) {
  const hours = ((seed * 7) % 25) - 12;
  const zone = seed === 0 ? homeZone : `Etc/GMT${hours < 0 ? '+' : '-'}${Math.abs(hours)}`;
  if (zone === undefined) delete process.env.TZ;
  else process.env.TZ = zone;
}

class Surroundings {
  constructor() {
    /** @type {any} */
    this.realm = globalThis;
    this.seed = 1;
    this.inDetail = false;
    this.isVolatile = false;
    /** @type {(() => void)[]} */
    this.undo = [];
    /** @type {any[]} */
    this.timers = [];
    this.idleResources = 0;
    /** What a probe leaves behind must not reach the runner, which would end the job. */
    this.listeners = STRAY_EVENTS.map(
      (event) => /** @type {const} */ ([event, process.listeners(/** @type {any} */ (event))]),
    );
  }

  /** @param {any} realm */
  adopt(realm) {
    this.realm = realm;
    for (const event of STRAY_EVENTS) process.removeAllListeners(event).on(event, ignore);
  }

  close() {
    for (const [event, listeners] of this.listeners) {
      process.removeAllListeners(event);
      listeners.forEach((listener) => process.on(event, listener));
    }
    process.exitCode = undefined;
  }

  /** @param {boolean} inDetail */
  enter(inDetail) {
    const { realm } = this;
    current = this;
    this.inDetail = inDetail;
    this.idleResources = resources();
    // Most probes end in an error, and its stack would be the dearest part of them.
    this.replace(realm.Error, 'stackTraceLimit', inDetail ? 10 : 0);
    this.replace(realm.Math, 'random', () => this.random());
    PRINTERS.forEach((name) => this.replace(realm.console, name, ignore));
    [process.stdout, process.stderr].forEach((stream) => this.replace(stream, 'write', ignore));
    for (const name of ['setTimeout', 'setInterval']) {
      const real = realm[name];
      this.replace(
        realm,
        name,
        (/** @type {unknown[]} */ ...args) => this.timers[this.timers.push(real(...args)) - 1],
      );
    }
    this.watchProcess(realm.process);
    if (inDetail) this.watchClock();
  }

  async leave() {
    await nextTurn();
    this.reset(0);
    this.undo
      .splice(0)
      .reverse()
      .forEach((undo) => undo());
    effects.temp = null;
    effects.attempted.clear();
  }

  /** @param {number} seed */
  reset(seed) {
    this.seed = seed;
    if (this.inDetail) moveTimeZone(seed);
    this.isVolatile = false;
    if (this.timers.length > 0) this.timers.splice(0).forEach((timer) => this.realm.clearTimeout(timer));
  }

  /**
   * How an asynchronous probe ends. One that waits with nothing to wait for is stopped at once.
   * @param {Promise<unknown[]>} promise
   */
  async settle(promise) {
    /** @type {{result?: unknown[], error?: unknown} | null} */
    let ending = null;
    const settled = promise.then(
      (result) => (ending = { result }),
      (error) => (ending = { error }),
    );
    await Promise.race([settled, nextTurn()]);
    for (const until = clock() + PATIENCE_MS; !ending && clock() < until;) {
      const isWaiting = resources() > this.idleResources;
      await Promise.race([settled, isWaiting ? sleep(1) : nextTurn()]);
      if (!isWaiting) break;
    }
    return ending ?? {};
  }

  noteVolatile() {
    this.isVolatile = this.inDetail;
  }

  random() {
    this.noteVolatile();
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return this.seed / 2 ** 32;
  }

  /**
   * A test that read the runner's own arguments would change with the way it is run.
   * @param {NodeJS.Process} own
   */
  watchProcess(own) {
    const { argv } = own;
    const get = () => (effects.attempted.add('read process.argv'), argv);
    Object.defineProperty(own, 'argv', { get, set: get, configurable: true });
    this.undo.push(() => Object.defineProperty(own, 'argv', { value: argv, writable: true }));
  }

  watchClock() {
    const { Date: RealDate } = this.realm;
    const { now } = RealDate;
    this.replace(RealDate, 'now', () => (this.noteVolatile(), now()));
    const WatchedDate = new Proxy(RealDate, {
      construct: (real, args, target) => {
        if (args.length === 0) this.noteVolatile();
        return Reflect.construct(real, args, target);
      },
    });
    this.replace(this.realm, 'Date', WatchedDate);
    this.replace(RealDate.prototype, 'constructor', WatchedDate);
  }

  /**
   * @param {any} holder
   * @param {string} name
   * @param {unknown} value
   */
  replace(holder, name, value) {
    const real = holder[name];
    this.undo.push(() => Reflect.set(holder, name, real));
    Reflect.set(holder, name, value);
  }
}

module.exports = { Surroundings };
