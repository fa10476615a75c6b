// Sorts trials into as few starts of the runner as their isolation allows.
'use strict';

const path = require('node:path');

/**
 * @typedef {object} Group
 * @property {Texts} serving
 * @property {Job['kind']} kind
 * @property {{file: string, passes: Pass[]}[]} parts
 * @property {boolean} isOneTrial Its passes add up to one trial. If not, each is a trial.
 */

/**
 * Quell sends a file with its wrong code behind switches, and one edit that names the switch.
 * @param {{files: {path: string, text: number, edits: {text: string}[]}[]} | null} violation
 * @param {string[]} texts
 * @param {string} root
 */
function servingOf(violation, texts, root) {
  const files = violation?.files ?? [];
  return {
    texts: Object.fromEntries(files.map((file) => [path.join(root, file.path), texts[file.text]])),
    switches: files.map((file) => Number(file.edits[0].text)),
    // Where no switch fits, the text is plainly wrong, and can serve no other trial.
    isSwitched: files.every((file) => texts[file.text].includes(`__quell.on(${file.edits[0].text})`)),
  };
}

/**
 * Candidates are known to keep to themselves, so theirs may follow one another in one start.
 * @param {any[]} trials
 * @param {string[]} texts
 * @param {string} root
 * @param {boolean} canRepeat
 * @param {boolean} isSharing Trials of existing tests may do so too.
 */
function groupTrials(trials, texts, root, canRepeat, isSharing) {
  /** @type {Group[]} */
  const groups = [];
  for (const trial of trials) {
    const { texts: serving, switches, isSwitched } = servingOf(trial.violation, texts, root);
    const candidate = trial.candidate_file;
    if (candidate) serving[path.join(root, candidate.path)] = texts[candidate.text];
    const parts = [...namesByFile(trial.tests)].map(([file, names]) => ({
      file,
      passes: [{ names, skip: [], switches, stopsAtFailure: trial.stop_at_failure }],
    }));
    const mayShare = parts.length === 1 && (isSharing || parts[0].file === candidate?.path);
    const isOneTrial = !canRepeat || !isSwitched || !mayShare;
    const last = groups.at(-1);
    if (
      !isOneTrial &&
      last &&
      !last.isOneTrial &&
      last.parts[0].file === parts[0].file &&
      agree(last.serving, serving)
    ) {
      Object.assign(last.serving, serving);
      last.parts[0].passes.push(...parts[0].passes);
    } else {
      groups.push({ serving, kind: candidate ? 'candidates' : 'existing', parts, isOneTrial });
    }
  }
  return groups;
}

/**
 * A file that only one of them serves does no harm, as its switches are off for the other.
 * @param {Texts} one
 * @param {Texts} other
 */
function agree(one, other) {
  return Object.keys(other).every((file) => !(file in one) || one[file] === other[file]);
}

/** @param {{file: string, name: string}[]} tests */
function namesByFile(tests) {
  /** @type {Map<string, string[]>} */
  const files = new Map();
  for (const { file, name } of tests) {
    if (!files.get(file)?.push(name)) files.set(file, [name]);
  }
  return files;
}

module.exports = { groupTrials, servingOf };
