// Keeps one jest environment open, and loads the test file into it again for each pass.
//
// jest-circus runs the groups of a file in order and waits for its environment's event handler before
// each. So the file is given empty groups, and each is filled when its turn comes.
'use strict';

const fs = require('node:fs');
const vm = require('node:vm');
const { state: marks } = require('../agent/marks.cjs');
const overlay = require('../overlay.cjs');

const HANDOVER = Symbol.for('quell.jest');
const DEPENDENCY = /[\\/]node_modules[\\/]/;

/** @type {Set<string>} */
const everServed = new Set();
overlay.changes.on('change', (file) => everServed.add(file));

/** @returns {{promise: Promise<any>, resolve: (value?: any) => void}} */
function deferred() {
  /** @type {any} */
  let resolve;
  return { promise: new Promise((it) => (resolve = it)), resolve };
}

/** @implements {Stage} */
class JestStage {
  /**
   * @param {string} file
   * @param {string} circus
   * @param {() => Promise<unknown>} runFile
   */
  constructor(file, circus, runFile) {
    this.file = file;
    this.circus = circus;
    this.runFile = runFile;
    this.groupCount = 1;
    /** @type {Promise<unknown> | null} */
    this.running = null;
    /** @type {any} */
    this.runtime = null;
    /** @type {any} */
    this.realm = null;
    /** The empty group at which jest-circus waits, with its state. */
    this.arrival = deferred();
    this.departure = deferred();
    /** @type {Observer | null} */
    this.observer = null;
    /** @type {Map<any, {name: string, isErrored: boolean}>} */
    this.tests = new Map();
    /** What the set-up files loaded. @type {Set<string>} */
    this.setUp = new Set();
    this.isReusable = false;
    this.isClosing = false;
  }

  /** @param {Job} job */
  for(job) {
    this.groupCount = job.passes.length + 1;
    return this;
  }

  async refresh() {
    if (this.running && this.isReusable) {
      this.forgetProjectModules();
      return this.realm;
    }
    await this.close();
    this.isClosing = false;
    this.arrival = deferred();
    Object.assign(globalThis, { [HANDOVER]: this.takeOver.bind(this) });
    marks.loaded.clear();
    this.running = this.runFile();
    await Promise.race([this.arrival.promise, this.running]);
    this.setUp = new Set(this.registries().flatMap((registry) => [...registry.keys()]));
    // What the set-up files loaded stays loaded, which will not do for violated code.
    this.isReusable = marks.loaded.size === 0 && this.registries().length > 0;
    return this.realm;
  }

  async close() {
    this.isClosing = true;
    this.departure.resolve();
    await this.running?.catch(() => {});
    this.running = null;
    this.isReusable = false;
  }

  /** @param {string} specifier */
  async load(specifier) {
    const { runtime, file } = this;
    runtime.enterTestCode?.();
    if (!runtime.unstable_shouldLoadAsEsm(specifier)) return runtime.requireActual(file, specifier);
    const loaded = await runtime.unstable_importModule(file, specifier);
    return (loaded ?? runtime._esmoduleRegistry.get(specifier)).namespace;
  }

  /** @type {Stage['runTests']} */
  async runTests(observer) {
    const { group, state } = await this.arrival.promise;
    Object.assign(state, {
      hasStarted: false,
      currentDescribeBlock: group,
      hasFocusedTests: false,
      unhandledErrors: [],
    });
    try {
      await this.loadTestFile();
    } catch (error) {
      Object.assign(group, { children: [], hooks: [] });
      // A dependency may refuse a second load of the project, so only a new environment has the last word.
      if (group.isFirst) throw error;
      this.isReusable = false;
      await this.refresh();
      return this.runTests(observer);
    } finally {
      state.hasStarted = true;
    }
    this.observer = observer;
    this.tests.clear();
    this.select(group, [], observer);
    this.arrival = deferred();
    this.departure.resolve();
    await Promise.race([this.arrival.promise, this.running]);
  }

  async loadTestFile() {
    const { runtime, file } = this;
    runtime.enterTestCode?.();
    if (runtime.unstable_shouldLoadAsEsm(file)) await runtime.unstable_importModule(file);
    else runtime.requireModule(file);
  }

  /**
   * Drops the tests that are not wanted, and the groups that this leaves empty.
   * @param {any} group
   * @param {string[]} titles
   * @param {Observer} observer
   */
  select(group, titles, observer) {
    group.children = group.children.filter((/** @type {any} */ child) => {
      if (child.type === 'describeBlock') return this.select(child, [...titles, child.name], observer);
      const name = observer.name([...titles, child.name]);
      this.tests.set(child, { name, isErrored: false });
      child.concurrent = false;
      return observer.wants(name);
    });
    return group.children.length > 0;
  }

  /** @returns {Map<string, unknown>[]} */
  registries() {
    return [this.runtime._moduleRegistry, this.runtime._esmoduleRegistry].filter(Boolean);
  }

  forgetProjectModules() {
    const isKept = (/** @type {[string, unknown]} */ [name]) => DEPENDENCY.test(name) || this.setUp.has(name);
    const kept = this.registries().map((registry) => [...registry].filter(isKept));
    this.runtime.restoreAllMocks();
    this.runtime.resetModules();
    this.registries().forEach((registry, at) =>
      kept[at].forEach(([name, module]) => registry.set(name, module)),
    );
  }

  /** @type {(globalConfig: any, config: any, environment: any, runtime: any, file: string) => Promise<unknown>} */
  takeOver(globalConfig, config, environment, runtime, file) {
    this.runtime = runtime;
    this.realm = environment.global;
    // A property of this global object is slow to read, and a declared name is not.
    vm.runInContext('const __quell = globalThis.__quell', environment.getVmContext());
    // ts-jest would fill this with the first text that it ever read of each file.
    for (const name of [...everServed].filter(fs.existsSync))
      runtime._cacheFS?.set(name, fs.readFileSync(name, 'utf8'));
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (/** @type {any} */ event, /** @type {any} */ state) => {
      const handled = own?.(event, state);
      return handled ? handled.then(() => this.handle(event, state)) : this.handle(event, state);
    };
    // jest-circus would load the test file before any pass has begun.
    const withoutTestFile = new Proxy(runtime, {
      get(target, name) {
        const member = target[name];
        if (typeof member !== 'function') return member;
        const isLoader = name === 'requireModule' || name === 'unstable_importModule';
        return (/** @type {unknown[]} */ ...args) =>
          isLoader && args[0] === file ? undefined : member.apply(target, args);
      },
    });
    const circus = require(this.circus);
    return (circus.default ?? circus)(globalConfig, config, environment, withoutTestFile, file);
  }

  /**
   * @param {any} event
   * @param {any} state
   */
  handle(event, state) {
    const root = state.rootDescribeBlock;
    if (event.name === 'run_start') {
      // With no parent, a group's name is no part of its tests' names, and snapshots still match.
      const hooks = () => root.hooks.filter((/** @type {any} */ hook) => hook.type.endsWith('Each'));
      const empty = () => ({ ...root, children: [], tests: [], hooks: hooks(), isPlaceholder: true });
      root.children = Array.from({ length: this.groupCount }, (_, at) => ({ ...empty(), isFirst: at === 0 }));
    } else if (event.name === 'run_describe_start' && event.describeBlock.isPlaceholder && !this.isClosing) {
      this.departure = deferred();
      this.arrival.resolve({ group: event.describeBlock, state });
      return this.departure.promise;
    } else if (event.name === 'run_describe_finish' && event.describeBlock.isPlaceholder) {
      event.describeBlock.children = [];
    } else if (event.test && this.observer) {
      this.follow(event, this.observer);
    }
    return undefined;
  }

  /**
   * @param {any} event
   * @param {Observer} observer
   */
  follow({ name: kind, test }, observer) {
    const known = this.tests.get(test);
    if (!known) return;
    if (kind === 'test_start') {
      // An error that it has already comes from a `beforeAll`.
      known.isErrored = test.errors.length > 0;
      if (observer.wants(known.name)) observer.begin(known.name);
      else test.mode = 'skip';
    } else if (kind === 'hook_failure') {
      known.isErrored ||= !test.hasFailedItself;
    } else if (kind === 'test_fn_failure') {
      test.hasFailedItself = true;
    } else if (kind === 'test_skip' || kind === 'test_todo' || (kind === 'test_done' && test.failing)) {
      if (observer.wants(known.name)) observer.end(known.name, 'not-run');
    } else if (kind === 'test_done') {
      const { suppressedErrors = [] } = this.realm.expect?.getState() ?? {};
      const errors = [...test.errors, ...suppressedErrors];
      const status = errors.length === 0 ? 'passed' : known.isErrored ? 'errored' : 'failed';
      observer.end(known.name, status, [errors[0]].flat()[0]);
    }
  }
}

module.exports = { JestStage };
