// Jest, run in this process with the project's settings.
'use strict';

const path = require('node:path');
const { work } = require('../agent/index.cjs');
const { api } = require('../agent/marks.cjs');
const { SetupError, requireWithin } = require('../project.cjs');
const { JestStage } = require('./stage.cjs');

/** What a watcher that is never interrupted needs to have. */
const WATCHER = { isInterrupted: () => false, isWatchMode: () => false, on() {} };

/** @param {string[]} args */
async function parseArguments(args) {
  if (args.length === 0) return { _: [] };
  const cli = requireWithin('jest', 'jest-cli');
  return (cli('./build/index.js').buildArgv ?? cli('./build/cli/index.js').buildArgv)(args);
}

/**
 * Watched and violated texts need not be well typed. New tests are checked apart, and in the cold run.
 * @param {any} config
 */
function withoutTypeChecks(config) {
  const isTsJest = (/** @type {any[]} */ entry) => /[\\/]ts-jest[\\/]/.test(entry[1]);
  if (!config.transform.some(isTsJest)) return config;
  const inGlobals = config.globals['ts-jest'];
  if (inGlobals || requireWithin()('ts-jest/package.json').version < '29') {
    return { ...config, globals: { ...config.globals, 'ts-jest': { ...inGlobals, diagnostics: false } } };
  }
  const quiet = (/** @type {any[]} */ entry) =>
    isTsJest(entry) ? [entry[0], entry[1], { ...entry[2], diagnostics: false }] : entry;
  return { ...config, transform: config.transform.map(quiet) };
}

/**
 * @param {Start} start
 * @returns {Promise<Adapter>}
 */
async function open(start) {
  process.env.NODE_ENV ??= 'test';
  process.env.JEST_WORKER_ID = String(Number(process.env.QUELL_WORKER) + 1);
  const { version } = requireWithin()('jest/package.json');
  if (parseInt(version, 10) < 27)
    throw new SetupError(`jest ${version} is too old`, 'Quell needs jest 27 or later.');
  const core = requireWithin('jest', '@jest/core');
  const argv = {
    ...(await parseArguments(start.settings.arguments)),
    ...{
      ci: true,
      coverage: false,
      collectCoverage: false,
      silent: true,
      watchman: false,
      randomize: false,
      bail: 0,
    },
    cacheDirectory: path.join(start.temp, 'jest'),
  };
  const { globalConfig, configs } = await core('jest-config').readConfigs(
    argv,
    argv.projects ?? [process.cwd()],
  );
  const circus = requireWithin('jest', '@jest/core', 'jest-config').resolve('jest-circus/runner');

  // The package's entry point would load every reporter too.
  const SearchSource =
    version < '30' ? core('./build/SearchSource.js').default : core('./build/index.js').SearchSource;
  /** @type {{context: any, search: any}[]} */
  const projects = [];
  for (const given of configs) {
    const { globals, ...rest } = withoutTypeChecks(given);
    const config = {
      ...rest,
      globals: { ...globals, __quell: api },
      testRunner: require.resolve('./test-runner.cjs'),
    };
    core('jest-util').createDirectory(config.cacheDirectory);
    const context = await core('jest-runtime').default.createContext(config, {
      maxWorkers: 1,
      watchman: false,
    });
    projects.push({ context, search: new SearchSource(context) });
  }
  await setUpGlobally(core, globalConfig, configs);

  /** @param {string} file */
  function runFile(file) {
    const { context } = projects.find(({ search }) => search.isTestFilePath(file)) ?? projects[0];
    const runner = new (core('jest-runner').default)(globalConfig, {});
    const tests = [{ path: file, context }];
    return new Promise((resolve, reject) => {
      const fail = (/** @type {unknown} */ _test, /** @type {unknown} */ error) => reject(error);
      runner.on('test-file-failure', (/** @type {[unknown, unknown]} */ args) => fail(...args));
      const serially =
        version < '28' ? [undefined, undefined, undefined, { serial: true }] : [{ serial: true }];
      runner.runTests(tests, WATCHER, ...serially).then(resolve, reject);
    });
  }

  return {
    canRepeat: true,
    async testFiles() {
      const found = await Promise.all(
        projects.map(({ search, context }) => {
          return version < '30'
            ? search.getTestPaths(globalConfig)
            : search.getTestPaths(globalConfig, context.config);
        }),
      );
      return [...new Set(found.flatMap(({ tests }) => tests.map((/** @type {any} */ test) => test.path)))];
    },
    async execute(file, line) {
      const stage = new JestStage(file, circus, () => runFile(file));
      await work(line.local(), (job) => stage.for(job));
      await stage.close();
    },
  };
}

/**
 * @param {NodeJS.Require} core
 * @param {any} globalConfig
 * @param {any[]} configs
 */
async function setUpGlobally(core, globalConfig, configs) {
  for (const file of new Set(
    [globalConfig, ...configs].map((config) => config.globalSetup).filter(Boolean),
  )) {
    const config = configs.find((it) => it.globalSetup === file) ?? configs[0];
    const transformer = await core('@jest/transform').createScriptTransformer(config);
    await transformer.requireAndTranspileModule(file, (/** @type {Function} */ setUp) =>
      setUp(globalConfig, config),
    );
  }
}

module.exports = { open };
