// Asks the project's own TypeScript where a test file is ill-typed.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { requireWithin } = require('./project.cjs');

/** The runner's globals are not declared, so this is not how the project checks its tests. */
const UNKNOWN_NAME = [2304, 2582, 2593];

/** @type {Map<string, any>} */
const parsedFiles = new Map();

/** @param {string} file */
function settingsFor(file) {
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    const settings = path.join(folder, 'tsconfig.json');
    if (fs.existsSync(settings)) return settings;
  }
  return null;
}

function loadTypeScript() {
  try {
    return requireWithin()('typescript');
  } catch {
    return null;
  }
}

/**
 * The settings that take in the file, which may be among those that the nearest ones refer to.
 * @param {any} ts
 * @param {string} settings
 * @param {string} file
 */
function parseSettings(ts, settings, file) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const parse = (/** @type {string} */ name) => ts.getParsedCommandLineOfConfigFile(name, {}, host);
  const nearest = parse(settings);
  const referred = (nearest?.projectReferences ?? []).map((/** @type {any} */ it) =>
    parse(ts.resolveProjectReferencePath(it)),
  );
  const all = [nearest, ...referred].filter((parsed) => parsed?.fileNames.length > 0);
  const isBeside = (/** @type {string} */ name) => name.startsWith(path.dirname(file) + path.sep);
  return all.find((parsed) => parsed.fileNames.some(isBeside)) ?? all[0] ?? nearest;
}

/**
 * The lines with errors, from 1.
 * @param {string} file
 * @param {string} text
 * @returns {number[]}
 */
function typeErrors(file, text) {
  const settings = settingsFor(file);
  const isChecked =
    settings && (/\.[cm]?tsx?$/.test(file) || /"checkJs":\s*true/.test(fs.readFileSync(settings, 'utf8')));
  const ts = isChecked && loadTypeScript();
  const parsed = ts?.createProgram && parseSettings(ts, /** @type {string} */ (settings), file);
  if (!parsed) return [];

  const host = ts.createCompilerHost(parsed.options);
  const { getSourceFile } = host;
  host.getSourceFile = (/** @type {string} */ name, /** @type {any} */ version) => {
    if (name === file) return ts.createSourceFile(name, text, version);
    const key = `${parsed.options.configFilePath}:${name}`;
    if (!parsedFiles.has(key)) parsedFiles.set(key, getSourceFile(name, version));
    return parsedFiles.get(key);
  };
  const declarations = parsed.fileNames.filter((/** @type {string} */ name) => /\.d\.[cm]?ts$/.test(name));
  const program = ts.createProgram([file, ...declarations], parsed.options, host);
  const source = program.getSourceFile(file);
  /** @type {{code: number, start: number}[]} */
  const errors = source ? program.getSemanticDiagnostics(source) : [];
  const own = errors.filter((error) => !UNKNOWN_NAME.includes(error.code));
  return own.map((error) => text.slice(0, error.start).split('\n').length);
}

module.exports = { typeErrors };
