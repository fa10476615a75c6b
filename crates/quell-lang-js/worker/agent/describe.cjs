// What came out of a probe, in the protocol's terms.
'use strict';

const { types } = require('node:util');
const { classesOf, state } = require('./marks.cjs');

const MAX_PARTS = 60;
const MAX_TEXT = 400;

/** Quell knows where the project's classes are, and fills this in. */
const NOT_BUILT_IN = '?';

/**
 * Small plain data as a literal, and anything else as undefined. It runs none of the project's code.
 * @param {any} value
 * @returns {unknown}
 */
function literal(value, budget = { parts: MAX_PARTS }) {
  if (--budget.parts < 0) return undefined;
  if (value === undefined) return { undefined: true };
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value === 'string') return value.length <= MAX_TEXT ? value : undefined;
  if (typeof value === 'number') {
    if (Object.is(value, -0)) return { float: '-0.0' };
    return Number.isSafeInteger(value) ? value : { float: String(value).replace('Infinity', 'inf') };
  }
  if (typeof value !== 'object' || types.isProxy(value)) return undefined;
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  const isList = name === 'Array' && Array.isArray(value);
  if (isList ? value.length > budget.parts : name !== 'Object') return undefined;
  const keys = Object.keys(value);
  if (keys.length > budget.parts || (isList && keys.length !== value.length)) return undefined;
  const parts = [];
  for (const key of keys) {
    const part = dataAt(value, key, budget);
    if (part === undefined) return undefined;
    parts.push(isList ? part : [key, part]);
  }
  return isList ? parts : { map: parts };
}

/**
 * @param {object} object
 * @param {string} key
 * @param {{parts: number}} [budget]
 */
function dataAt(object, key, budget) {
  const property = Object.getOwnPropertyDescriptor(object, key);
  return property && 'value' in property ? literal(property.value, budget) : undefined;
}

/**
 * By these Quell knows an object that one of the project's factories made.
 * @param {object} object
 */
function methodsOf(object) {
  const keys = Object.keys(object).slice(0, MAX_PARTS);
  return keys.filter((key) => typeof Object.getOwnPropertyDescriptor(object, key)?.value === 'function');
}

/** @param {any} value */
function lazinessOf(value) {
  if (typeof value === 'function') return 'callable';
  if (typeof value !== 'object' || value === null) return undefined;
  if (typeof value.then === 'function') return 'awaitable';
  if (typeof value.next !== 'function') return undefined;
  return Symbol.asyncIterator in value ? 'async-iterator' : Symbol.iterator in value ? 'iterator' : undefined;
}

/**
 * @param {any} value
 * @param {any} realm
 * @param {boolean} inDetail
 */
function returned(value, realm, inDetail) {
  const classes = classesOf(value);
  const name = classes[0]?.name ?? (value ? 'Object' : String(value));
  const isBuiltIn =
    classes.length === 0 ||
    realm[name] === classes[0] ||
    /** @type {any} */ (globalThis)[name] === classes[0];
  const seen = {
    class: { module: isBuiltIn ? '' : NOT_BUILT_IN, name },
    literal: literal(value),
    length: typeof value === 'string' || Array.isArray(value) ? value.length : undefined,
    laziness: lazinessOf(value),
    keys: name === 'Object' ? methodsOf(value) : undefined,
  };
  if (!inDetail || value === null || value === undefined) return seen;
  const keys =
    typeof value === 'object' && seen.length === undefined ? Object.keys(value).slice(0, MAX_PARTS) : [];
  const properties = keys.filter((key) => !key.startsWith('_')).map((key) => [key, dataAt(value, key)]);
  return {
    ...seen,
    lineage: classes.map((it) => it.name),
    properties: properties.filter(([, data]) => data !== undefined),
    keys,
    text: isBuiltIn || value.toString === realm.Object.prototype.toString ? undefined : textOf(value),
  };
}

/** @param {unknown} value */
function textOf(value) {
  try {
    const text = String(value);
    return text.length <= MAX_TEXT && !text.startsWith('[object ') ? text : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {any} error
 * @param {any} realm
 */
function raised(error, realm) {
  const classes = classesOf(error);
  // An error from node itself may belong to another realm, where a test could not name its class.
  const builtIn = classes.find((it) => it.name.endsWith('Error') && realm[it.name] === it)?.name ?? 'Error';
  const isOfZod = /^\$?Zod/.test(error?.name) && Array.isArray(error.issues);
  const message = typeof error === 'string' ? error : error?.message;
  /** @type {unknown[]} */
  const fields = isOfZod ? error.issues.map((/** @type {any} */ issue) => issue.path?.[0]) : [];
  return {
    class: isOfZod ? { module: 'zod', name: 'ZodError' } : { module: '', name: builtIn },
    lineage: [...(isOfZod ? ['ZodError'] : []), ...classes.map((it) => it.name)],
    message: isOfZod
      ? String(error.issues[0]?.message)
      : typeof message === 'string'
        ? message.slice(0, MAX_TEXT)
        : '',
    origin: state.tags.find(([tagged]) => Object.is(tagged, error))?.[1],
    place: state.lastHit,
    fields: fields.filter((field) => typeof field === 'string'),
  };
}

module.exports = { literal, raised, returned };
