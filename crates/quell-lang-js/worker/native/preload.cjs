// The first thing that a process of mocha or node:test loads, so that the project's own loaders
// come after it and transform the served texts.
'use strict';

/** @type {any} */
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { isMainThread } = require('node:worker_threads');

const exit = process.exit.bind(process);

/** @param {string} file */
function isEsm(file) {
  const extension = path.extname(file);
  if (extension.startsWith('.c')) return false;
  if (extension.startsWith('.m') || !(extension in Module._extensions)) return true;
  const { existsSync, readFileSync } = require('node:fs');
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const manifest = path.join(folder, 'package.json');
    if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readFileSync(manifest, 'utf8'));
  }
  return false;
}

function start() {
  const link = require('../agent/remote.cjs').connect();
  const { texts, root, file } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
  require('../overlay.cjs').serve(texts);
  Object.assign(globalThis, { __quell: require('../agent/marks.cjs').api });
  const generation = new Int32Array(new SharedArrayBuffer(4));
  // The hooks need a thread of their own, which is half of a start's cost.
  if ([file, ...Object.keys(texts)].some(isEsm)) {
    Module.register(pathToFileURL(path.join(__dirname, 'hooks.mjs')), { data: { texts, root, generation } });
  }
  // A test that starts node again with the same flags gets no agent there.
  process.execArgv.splice(0, 2);
  let isUsed = false;

  return {
    /** @type {string} */
    file,
    /** @param {{runTests: Stage['runTests'], setUp?: () => Promise<unknown>}} runner */
    async work({ runTests, setUp }) {
      const refresh = () => this.refresh().then(async (realm) => (await setUp?.(), realm));
      await require('../agent/index.cjs').work(link, () => ({ runTests, refresh, load: this.load }));
      exit(0);
    },
    async refresh() {
      if (isUsed) {
        Atomics.add(generation, 0, 1);
        const isOwn = (/** @type {string} */ name) =>
          name.startsWith(root) && !name.includes('/node_modules/');
        for (const name of Object.keys(require.cache).filter(isOwn)) delete require.cache[name];
      }
      isUsed = true;
      return globalThis;
    },
    /** @param {string} specifier */
    async load(specifier) {
      if (!path.isAbsolute(specifier)) return Module.createRequire(file)(specifier);
      if (isEsm(specifier)) return import(pathToFileURL(specifier).href);
      if (specifier !== file) return Module.createRequire(file)(specifier);
      // `require` would look for the test file on the disk.
      return new Module(file, null).load(file);
    },
  };
}

// Node loads this in the thread of the module hooks too.
module.exports = /** @type {ReturnType<typeof start>} */ (isMainThread ? start() : {});
