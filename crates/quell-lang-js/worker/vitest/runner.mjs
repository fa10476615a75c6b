// The test runner class that vitest loads in its pool's process. It hands the file over to the agent.
import { createRequire } from 'node:module';
// @ts-expect-error It is the project's own.
import * as vitest from 'vitest';

// Loaded past Vite, which would evaluate the agent anew for each pass.
const require = createRequire(import.meta.url);
const { work } = require('../agent/index.cjs');
const { api } = require('../agent/marks.cjs');
const { connect } = require('../agent/remote.cjs');
const { VitestStage } = require('./stage.cjs');

const olderHome = 'vitest/runners';
const Base = vitest.TestRunner ?? (await import(/* @vite-ignore */ olderHome)).VitestTestRunner;

export default class QuellRunner extends Base {
  /** @param {string[]} files */
  async onBeforeCollect(files) {
    Object.assign(globalThis, { __quell: api });
    this.importFile = Base.prototype.importFile;
    const { startTests, getFn } = await import(/* @vite-ignore */ `${process.env.QUELL_VITEST_RUNNER}`);
    const load = (/** @type {string} */ specifier) => import(/* @vite-ignore */ specifier);
    await work(
      connect(),
      () => new VitestStage(this, Base.prototype, files[0], { startTests, getFn, load, vi: vitest.vi }),
    );
    // Vitest goes on to run the file itself, and finds nothing to do.
    this.importFile = async () => {};
  }
}
