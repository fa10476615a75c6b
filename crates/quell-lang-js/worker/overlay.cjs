// Serves texts from memory under real paths, to whatever reads files in this process.
'use strict';

const { EventEmitter } = require('node:events');
/** @type {any} */
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { fileURLToPath } = require('node:url');

/** @type {Map<string, {text: string, time: number}>} */
const served = new Map();
const changes = new EventEmitter();
const { existsSync, statSync } = fs;
let clock = Date.now();

/** @param {Texts} texts */
function differences(texts) {
  const paths = new Set([...served.keys(), ...Object.keys(texts)]);
  return [...paths].filter((file) => served.get(file)?.text !== texts[file]);
}

/** @param {Texts} texts */
const isServing = (texts) => differences(texts).length === 0;

/** @param {string} file */
const isServed = (file) => served.has(file);

/**
 * Replaces all that is served.
 * @param {Texts} texts
 */
function serve(texts) {
  for (const file of differences(texts)) {
    // Caches tell versions apart by their time.
    if (file in texts) served.set(file, { text: texts[file], time: (clock += 1000) });
    else served.delete(file);
    changes.emit('change', file);
  }
}

/** @returns {Texts} */
const servedTexts = () => Object.fromEntries([...served].map(([file, { text }]) => [file, text]));

/**
 * @param {any} holder
 * @param {string} name
 * @param {(file: string, entry: {text: string, time: number}, options: any) => unknown} answer
 */
function intercept(holder, name, answer) {
  holder[name] = new Proxy(holder[name], {
    apply(real, receiver, args) {
      const file = args[0] instanceof URL && args[0].protocol === 'file:' ? fileURLToPath(args[0]) : args[0];
      const entry = served.get(file);
      return entry ? answer(file, entry, args[1]) : Reflect.apply(real, receiver, args);
    },
  });
}

/** @type {Parameters<typeof intercept>[2]} */
function read(_file, { text }, options) {
  const encoding = typeof options === 'string' ? options : options?.encoding;
  return encoding ? Buffer.from(text).toString(encoding) : Buffer.from(text);
}

intercept(fs, 'readFileSync', read);
intercept(fs.promises, 'readFile', async (...args) => read(...args));
intercept(fs, 'existsSync', () => true);
intercept(fs.realpathSync, 'native', (file) => file);
intercept(fs, 'realpathSync', (file) => file);
intercept(fs, 'statSync', (file, { time }) => {
  const stats = statSync(existsSync(file) ? file : __filename);
  return Object.defineProperties(stats, { mtime: { value: new Date(time) }, mtimeMs: { value: time } });
});
syncBuiltinESMExports();

module.exports = { changes, isOnDisk: existsSync, isServed, isServing, serve, servedTexts };
