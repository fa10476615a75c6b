// The `__quell` that watched and violated texts call.
'use strict';

/** Thrown through the code to end it. */
const STOP = Object.freeze({ name: 'Stopped', message: 'Quell stopped this call' });

/** A switch that is asked this often in one test has turned a guard into an endless loop. */
const SWITCH_LIMIT = 2_000_000;

const state = {
  /** @type {Set<number>} */
  hits: new Set(),
  lastHit: 0,
  hitsLeft: Infinity,
  isStopped: false,
  /** @type {[unknown, number][]} */
  tags: [],
  /** @type {Map<number, unknown>} */
  lefts: new Map(),
  /** @type {Map<number, unknown>} */
  rights: new Map(),
  /** @type {number[]} */
  switches: [],
  switchUses: 0,
  /** The switches of the files that have been loaded. @type {Set<number>} */
  loaded: new Set(),
};

/** @returns {never} */
function stop() {
  state.isStopped = true;
  throw STOP;
}

/**
 * @param {number} mark
 * @param {boolean} outcome
 */
function hit(mark, outcome) {
  state.lastHit = mark * 2 + (outcome ? 1 : 0);
  state.hits.add(state.lastHit);
  if (--state.hitsLeft < 0) stop();
}

/**
 * Forgets what has been hit, and gives it.
 * @param {number} limit How many hits may follow.
 */
function takeHits(limit = Infinity) {
  const hits = [...state.hits];
  Object.assign(state, {
    hits: new Set(),
    lastHit: 0,
    hitsLeft: limit,
    isStopped: false,
    tags: [],
    switchUses: 0,
  });
  if (state.lefts.size > 0) state.lefts = new Map();
  if (state.rights.size > 0) state.rights = new Map();
  return hits;
}

/** @type {Record<string, (mark: number, value?: any) => unknown>} */
const watchers = {
  reach(mark, value) {
    hit(mark, true);
    return value;
  },
  error(mark, error) {
    hit(mark, true);
    state.tags.push([error, mark]);
    return error;
  },
  branch(mark, value) {
    hit(mark, Boolean(value));
    return value;
  },
  left(mark, value) {
    state.lefts.set(mark, value);
    return value;
  },
  right(mark, value) {
    const left = state.lefts.get(mark);
    state.rights.set(mark, value);
    hit(mark, typeof left !== 'number' || typeof value !== 'number' || !(Math.abs(left - value) > 1));
    return value;
  },
};

/**
 * The names of a value's class and its ancestors, with the classes themselves.
 * @param {unknown} value
 */
function classesOf(value) {
  /** @type {Function[]} */
  const classes = [];
  for (
    let at = value === null || value === undefined ? null : Object.getPrototypeOf(value);
    at;
    at = Object.getPrototypeOf(at)
  ) {
    const own = Object.getOwnPropertyDescriptor(at, 'constructor')?.value;
    if (typeof own === 'function' && typeof own.name === 'string') classes.push(own);
  }
  return classes;
}

const api = {
  ...watchers,
  /** @param {number} number */
  on: (number) => state.switches.includes(number) && (++state.switchUses < SWITCH_LIMIT || stop()),
  /** @param {number[]} numbers */
  loaded: (numbers) => numbers.forEach((number) => state.loaded.add(number)),
  /**
   * @param {unknown} error
   * @param {string} name
   */
  isA: (error, name) => error !== STOP && (name === '' || classesOf(error).some((it) => it.name === name)),
};

module.exports = { api, classesOf, state, stop, takeHits };
