// Runs a test file through vitest's own collector and runner, once for each pass.
'use strict';

/** @implements {Stage} */
class VitestStage {
  /**
   * @param {any} runner
   * @param {any} base The runner's methods as they are before vitest makes them report to its server.
   * @param {string} file
   * @param {{startTests: Function, getFn: Function, load: (specifier: string) => Promise<unknown>, vi: any}} tools
   */
  constructor(runner, base, file, tools) {
    this.runner = runner;
    this.base = base;
    this.file = file;
    this.tools = tools;
    this.isSetUp = false;
  }

  async refresh() {
    const { vi } = this.tools;
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.unstubAllEnvs();
    vi.resetModules();
    this.isSetUp = false;
    return globalThis;
  }

  /** @param {string} specifier */
  async load(specifier) {
    if (!this.isSetUp) {
      this.isSetUp = true;
      // Set-up files may declare hooks, which only a collector takes.
      const importFile = (/** @type {string} */ file, /** @type {string} */ source) =>
        source === 'setup' && this.runner.importFile(file, source);
      if (this.runner.config.setupFiles.length > 0) await this.start({ importFile });
    }
    return this.tools.load(specifier);
  }

  /** @param {Observer} observer */
  async runTests(observer) {
    /** @type {Map<any, string>} */
    const names = new Map();
    const [failed, ended] = [new Set(), new Set()];
    /** @type {(suite: any, titles: string[]) => boolean} */
    const select = (suite, titles) => {
      suite.tasks = suite.tasks.filter((/** @type {any} */ task) => {
        task.concurrent = false;
        if (task.tasks) return select(task, [...titles, task.name]);
        const name = observer.name([...titles, task.name]);
        return observer.wants(name) && names.set(task, name);
      });
      return suite.tasks.length > 0;
    };
    const { base, tools } = this;
    const [file] = await this.start({
      onCollected: (/** @type {any[]} */ files) => select(files[0], []),
      /** @param {any} test */
      async onBeforeRunTask(test) {
        const name = names.get(test) ?? '';
        if (!observer.wants(name)) test.mode = 'skip';
        await base.onBeforeRunTask.call(this, test);
        if (test.mode === 'run') observer.begin(name);
      },
      /** @param {any} test */
      async runTask(test) {
        failed.add(test);
        await tools.getFn(test)();
        // A soft assertion fails without throwing.
        if (test.result.state !== 'fail') failed.delete(test);
      },
      /** @param {any} test */
      async onAfterRunTask(test) {
        await base.onAfterRunTask.call(this, test);
        ended.add(test);
        observer.end(names.get(test) ?? '', statusOf(test, failed.has(test)), test.result.errors?.[0]);
      },
    });
    if (
      names.size === 0 &&
      file.result?.errors &&
      !/^No test (suite )?found/.test(file.result.errors[0].message)
    )
      throw file.result.errors[0];
    for (const [test, name] of names) {
      if (ended.has(test) || !observer.wants(name)) continue;
      const error = errorAround(test, file);
      observer.end(name, error ? 'errored' : 'not-run', error);
    }
  }

  /**
   * Runs the file with a runner that tells vitest's server nothing.
   * @param {Record<string, unknown>} overrides
   */
  start(overrides) {
    const silent = ['onBeforeCollect', 'onTaskUpdate', 'onCollected', 'onAfterRunFiles', 'onTestAnnotate'];
    const runner = Object.assign(
      Object.create(this.runner),
      Object.fromEntries(silent.map((name) => [name, async () => {}])),
    );
    return this.tools.startTests(
      [this.file],
      Object.assign(runner, { onCollectStart: this.base.onCollectStart }, overrides),
    );
  }
}

/**
 * @param {any} test
 * @param {boolean} hasFailedItself
 */
function statusOf({ result, fails }, hasFailedItself) {
  if (fails || !['pass', 'fail'].includes(result.state)) return 'not-run';
  return result.state === 'pass' ? 'passed' : hasFailedItself ? 'failed' : 'errored';
}

/**
 * The error of a `beforeAll` that kept a test from running.
 * @param {any} test
 * @param {any} file
 */
function errorAround(test, file) {
  for (let suite = test.suite; suite; suite = suite.suite) {
    if (suite.result?.errors) return suite.result.errors[0];
  }
  return file.result?.errors?.[0];
}

module.exports = { VitestStage };
