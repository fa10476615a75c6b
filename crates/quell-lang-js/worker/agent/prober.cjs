// Tries calls, by the thousand, on modules that are loaded once.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { types } = require('node:util');
const vm = require('node:vm');
const describe = require('./describe.cjs');
const { effects, guardRealm, takeEffects } = require('./effects.cjs');
const { tellEnvironment } = require('./environment.cjs');
const { state, takeHits } = require('./marks.cjs');
const { Surroundings } = require('./surroundings.cjs');

/** Probes run in stretches under one watchdog, which costs more to start than a probe does to run. */
const STRETCH_MS = 50;
const WATCHDOG_MS = 600;

const DEFAULT_MARK = '#default';

const watchdog = { context: vm.createContext({ stretch() {} }), script: new vm.Script('stretch()') };
const clock = performance.now.bind(performance);
const { parse } = JSON;

class Prober {
  /**
   * @param {Job} job
   * @param {Stage} stage
   * @param {Link} link
   */
  constructor(job, stage, link) {
    this.job = job;
    this.stage = stage;
    this.link = link;
    /** @type {any} */
    this.realm = globalThis;
    /** Each loaded module, or why it did not load. @type {Map<string, {exports?: any, error?: unknown, listens?: boolean}>} */
    this.modules = new Map();
    this.surroundings = new Surroundings();
    /** @type {string | null} */
    this.folder = null;
    this.hasActed = false;
  }

  /** @param {Batch} batch */
  async run(batch) {
    state.switches = batch.switches;
    const probes = batch.probes.map(({ code, seed }) => {
      const end = code.indexOf('\n');
      return { needs: /** @type {string[]} */ (parse(code.slice(0, end))), code: code.slice(end + 1), seed };
    });
    await this.prepare(batch.isFresh, new Set(probes.flatMap((probe) => probe.needs)));

    this.surroundings.enter(batch.inDetail);
    let next = 0;
    /** @type {Promise<unknown[]> | null} */
    let pending = null;
    watchdog.context.stretch = () => {
      for (const until = clock() + STRETCH_MS; next < probes.length && !pending && clock() < until;) {
        pending = this.attempt(probes[next], batch);
        if (!pending) next += 1;
      }
    };
    while (next < probes.length) {
      try {
        watchdog.script.runInContext(watchdog.context, { timeout: WATCHDOG_MS });
        if (!pending) continue;
        this.report(await this.surroundings.settle(pending), batch);
      } catch {
        this.report({}, batch);
      }
      [pending, next] = [null, next + 1];
    }
    await this.surroundings.leave();
    takeHits();
    this.link.send({ batchDone: true });
  }

  close() {
    state.switches = [];
    this.surroundings.close();
  }

  /**
   * @param {boolean} isFresh
   * @param {Set<string>} needs
   */
  async prepare(isFresh, needs) {
    const loadedBefore = isFresh ? -1 : this.modules.size;
    if (isFresh) this.modules.clear();
    try {
      if (isFresh) this.realm = await this.stage.refresh();
      guardRealm(this.realm);
      this.surroundings.adopt(this.realm);
    } catch (error) {
      needs.forEach((name) => this.modules.set(name, { error }));
    }
    for (const name of needs) {
      if (!this.modules.has(name))
        this.modules.set(name, await this.load(name).catch((error) => ({ error })));
    }
    if (this.modules.size !== loadedBefore) tellEnvironment(this.realm, this.link);
  }

  /** @param {string} name */
  async load(name) {
    const { listenCount } = effects;
    const specifier = name.replace(DEFAULT_MARK, '');
    const loaded = await this.stage.load(
      specifier.startsWith('./') ? path.join(this.job.root, specifier) : specifier,
    );
    const isNamespace = loaded?.__esModule || loaded?.[Symbol.toStringTag] === 'Module';
    const hasDefault = isNamespace && 'default' in loaded;
    return {
      exports: name.endsWith(DEFAULT_MARK) && !hasDefault ? { default: loaded } : loaded,
      listens: effects.listenCount > listenCount,
    };
  }

  /**
   * Reports on a probe, unless it is asynchronous: then it gives its promise.
   * @param {{needs: string[], code: string, seed: number}} probe
   * @param {Batch} batch
   */
  attempt({ needs, code, seed }, batch) {
    takeHits(this.job.hitLimit);
    Object.assign(effects, { temp: this.job.temp, hasExited: false, hasWarned: false });
    this.surroundings.reset(seed);
    this.hasActed = false;
    let ending;
    try {
      const modules = needs.map((name) => this.modules.get(name) ?? {});
      const unloaded = modules.find((module) => 'error' in module);
      if (unloaded) throw unloaded.error;
      // A test that imported it would keep its runner from ending.
      if (modules.some((module) => module.listens)) effects.attempted.add('listen on import');
      const call = this.realm.eval(`'use strict';${code}`);
      const result = call(
        modules.map((module) => module.exports),
        this.act,
        this.temp,
      );
      if (code.startsWith('async')) return result;
      ending = { result };
    } catch (error) {
      ending = { error };
    }
    this.report(ending, batch);
    return null;
  }

  act = () => {
    this.hasActed = true;
    takeHits(this.job.hitLimit);
  };

  /** @param {string} name */
  temp = (name) => path.join((this.folder ??= fs.mkdtempSync(path.join(this.job.temp, 'test-'))), name);

  /**
   * @param {{result?: unknown[], error?: unknown}} ending Empty for a probe that was stopped.
   * @param {Batch} batch
   */
  report(ending, batch) {
    const hits = this.hasActed ? [...state.hits] : [];
    /** @type {Record<string, unknown>} */
    const observation = { reached_act: this.hasActed, hits };
    try {
      const compared = batch.operands.filter((mark) => this.hasActed && state.rights.has(mark));
      observation.operands = compared.map((mark) => ({
        mark,
        left: describe.literal(state.lefts.get(mark)),
        right: describe.literal(state.rights.get(mark)),
      }));
      const value = ending.result?.[0];
      if (types.isPromise(value)) value.catch(() => {});
      if (!state.isStopped && ending.result)
        observation.returned = describe.returned(value, this.realm, batch.inDetail);
      else if (!state.isStopped && 'error' in ending)
        observation.raised = describe.raised(ending.error, this.realm);
    } catch {
      // A value that cannot even be looked at counts as a stopped probe.
    }
    if (this.realm.process.exitCode) {
      effects.attempted.add('set process.exitCode');
      this.realm.process.exitCode = undefined;
    }
    if (effects.attempted.size > 0) observation.effects = takeEffects();
    if (effects.hasWarned) observation.warned = true;
    if (this.surroundings.isVolatile) observation.is_volatile = true;
    if (this.folder) fs.rmSync(this.folder, { recursive: true, force: true });
    this.folder = null;
    if (batch.inDetail) tellEnvironment(this.realm, this.link);
    this.link.send({ observation });
  }
}

module.exports = { Prober };
