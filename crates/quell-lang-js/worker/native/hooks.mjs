// Module hooks that serve texts to `import`, and load the project's modules anew for each pass.
import { appendFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** @type {{texts: Texts, root: string, generation: Int32Array}} */
let shared;

/** @param {typeof shared} data */
export function initialize(data) {
  shared = data;
}

/** @param {string} url */
const fileOf = (url) => (url.startsWith('file:') ? fileURLToPath(url) : '');

/** @type {import('node:module').ResolveHook} */
export async function resolve(specifier, context, next) {
  const isServed = fileOf(specifier) in shared.texts;
  const found = isServed ? { url: specifier, shortCircuit: true } : await next(specifier, context);
  const file = fileOf(found.url);
  const generation = Atomics.load(shared.generation, 0);
  if (generation === 0 || !file.startsWith(shared.root) || file.includes('/node_modules/')) return found;
  const url = new URL(found.url);
  url.searchParams.set('quell', String(generation));
  return { ...found, url: url.href };
}

/** @type {import('node:module').LoadHook} */
export async function load(url, context, next) {
  const file = fileOf(url);
  const source = shared.texts[file];
  // The agent does not see what this thread reads.
  if (source === undefined && file && !file.includes('/node_modules/'))
    appendFileSync(`${process.env.QUELL_PIPES}.out`, `${JSON.stringify({ read: [file] })}\n`);
  if (source === undefined) return next(url, context);
  const loaded = await next(url, /** @type {any} */ ({ ...context, source }));
  // With no source, a CommonJS file goes through `require`, which the overlay serves.
  return loaded.format === 'commonjs' ? { format: 'commonjs', shortCircuit: true } : loaded;
}
