// Vitest, with its server in this process and the agent in one of its pool's.
'use strict';

const path = require('node:path');
const { pathToFileURL } = require('node:url');
const overlay = require('../overlay.cjs');
const { SetupError, requireWithin } = require('../project.cjs');
require('./config-file.cjs');

/** Tells Vite of a test file that is not on the disk. Its text comes through the overlay. */
const SERVED_FILES = {
  name: 'quell:served-files',
  enforce: 'pre',
  /** @type {(this: any, id: string) => string | undefined} */
  resolveId(id) {
    const guesses = [id.replace(/^\/@fs/, ''), path.join(process.cwd(), id)];
    return guesses.find((file) => overlay.isServed(file) && !overlay.isOnDisk(file));
  },
};

/**
 * @param {Start} start
 * @returns {Promise<Adapter>}
 */
async function open(start) {
  Object.assign(process.env, { TEST: 'true', VITEST: 'true' });
  process.env.NODE_ENV ??= 'test';
  const within = requireWithin('vitest');
  const { version } = within('./package.json');
  if (version.startsWith('0.'))
    throw new SetupError(`vitest ${version} is too old`, 'Quell needs vitest 1 or later.');
  const { createVitest, parseCLI } = await import(pathToFileURL(within.resolve('./dist/node.js')).href);
  const { options, filter } = parseCLI(['vitest', ...start.settings.arguments]);
  const own = {
    run: true,
    watch: false,
    cache: false,
    reporters: [{}],
    coverage: { enabled: false },
    bail: 0,
    update: false,
  };
  const vitest = await createVitest(
    'test',
    { ...options, ...own, passWithNoTests: true },
    {
      plugins: [SERVED_FILES],
      cacheDir: path.join(start.temp, 'vite'),
      server: { watch: null, ws: false, hmr: false },
    },
  );
  /** @type {any[]} */
  const projects = vitest.projects;
  for (const { config } of projects) {
    Object.assign(config, { runner: path.join(__dirname, 'runner.mjs'), retry: 0, isolate: true });
    // The agent and the tests have to share their globals.
    if (config.pool.startsWith('vm')) config.pool = 'forks';
    Object.assign(config.sequence, { shuffle: false, concurrent: false });
  }
  overlay.changes.on('change', (file) =>
    projects.forEach((project) => invalidate(project.vite ?? project.server, file)),
  );

  /** @type {any[]} */
  const found = await (vitest.globTestSpecifications ?? vitest.globTestFiles).call(vitest, filter);
  const specifications = found.filter((it) => !['typescript', 'browser'].includes(it.pool));
  const fileOf = (/** @type {any} */ it) => it.moduleId ?? it[1];

  /** @param {string} file */
  function specify(file) {
    const takesIt = (/** @type {any} */ project) => project.matchesTestGlob?.(file, () => '');
    const project =
      projects.find(takesIt) ?? projects.find((it) => file.startsWith(it.config.root)) ?? projects[0];
    if (project.createSpecification) return project.createSpecification(file);
    return project.createSpec ? project.createSpec(file, project.config.pool) : [project, file];
  }

  return {
    canRepeat: true,
    testFiles: async () => [...new Set(specifications.map(fileOf))],
    async execute(file, line) {
      const library = within
        .resolve('@vitest/runner/package.json')
        .replace(/package\.json$/, 'dist/index.js');
      const variables = { ...line.remote(), QUELL_VITEST_RUNNER: pathToFileURL(library).href };
      Object.assign(process.env, variables);
      const chosen = [specifications.find((it) => fileOf(it) === file) ?? specify(file)];
      await (vitest.runTestSpecifications ?? vitest.runFiles).call(vitest, chosen, false);
      return vitest.state.getUnhandledErrors()[0];
    },
  };
}

/**
 * @param {any} server
 * @param {string} file
 */
function invalidate(server, file) {
  const environments = Object.values(server.environments ?? { server });
  for (const { moduleGraph } of /** @type {any[]} */ (environments)) moduleGraph.onFileChange(file);
}

module.exports = { open };
