// Refuses and notes what a made-up call must not do. The sandbox stands behind it.
'use strict';

const childProcess = require('node:child_process');
const dgram = require('node:dgram');
const dns = require('node:dns');
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { stop } = require('./marks.cjs');

/** Each kind of change, with the functions that make it and which of their arguments they change. */
const FILE_CHANGES = /** @type {[string, string[], number[]][]} */ ([
  ['delete', ['rm', 'rmdir', 'unlink'], [0]],
  [
    'write',
    ['writeFile', 'appendFile', 'truncate', 'mkdir', 'mkdtemp', 'createWriteStream', 'utimes', 'open'],
    [0],
  ],
  ['write', ['copyFile', 'cp', 'link', 'symlink'], [1]],
  ['move', ['rename'], [0, 1]],
  ['chmod', ['chmod', 'chown'], [0]],
]);

const effects = {
  /** The one folder that may change, or null while nothing is refused. @type {string | null} */
  temp: null,
  /** @type {Set<string>} */
  attempted: new Set(),
  hasExited: false,
  hasWarned: false,
  listenCount: 0,
};

/** @type {WeakSet<object>} */
const guardedProcesses = new WeakSet();

/**
 * Calls `check` before each use of these functions.
 * @param {any} holder
 * @param {string[]} names
 * @param {(args: any[], name: string) => void} check
 */
function precede(holder, names, check) {
  for (const name of names.filter((it) => typeof holder[it] === 'function')) {
    holder[name] = new Proxy(holder[name], {
      apply(real, receiver, args) {
        check(args, name);
        return Reflect.apply(real, receiver, args);
      },
    });
  }
}

/** @param {string} effect */
function refuse(effect) {
  if (effects.temp === null) return;
  effects.attempted.add(effect);
  throw Object.assign(new Error(`EPERM: Quell refused to ${effect}`), { code: 'EPERM' });
}

/**
 * A made-up number may be the descriptor of one of the worker's own pipes.
 * @param {unknown} target
 */
function checkDescriptor(target) {
  if (effects.temp === null || typeof target !== 'number') return;
  if (!fs.fstatSync(target).isFile()) refuse(`use descriptor ${target}`);
}

/**
 * @param {string} change
 * @param {any} target
 */
function checkChange(change, target) {
  if (effects.temp === null) return;
  checkDescriptor(target);
  const name =
    target?.protocol === 'file:'
      ? fileURLToPath(target.href)
      : Buffer.isBuffer(target)
        ? String(target)
        : target;
  if (typeof name === 'string' && !path.resolve(name).startsWith(effects.temp + path.sep))
    refuse(`${change} ${name}`);
}

/** @param {unknown} flags */
const opensToWrite = (flags) =>
  typeof flags === 'number' ? (flags & 3) !== 0 : typeof flags === 'string' && /[wa+]/.test(flags);

for (const [change, names, positions] of FILE_CHANGES) {
  /** @type {Parameters<typeof precede>[2]} */
  const check = (args, name) => {
    if (!name.startsWith('open') || opensToWrite(args[1]))
      positions.forEach((at) => checkChange(change, args[at]));
  };
  precede(
    fs,
    names.flatMap((name) => [name, `${name}Sync`]),
    check,
  );
  precede(fs.promises, names, check);
}
precede(fs, ['readFile', 'readFileSync'], ([target]) => checkDescriptor(target));
precede(childProcess, ['spawnSync', 'execSync', 'execFileSync'], () => refuse('subprocess'));
precede(childProcess.ChildProcess.prototype, ['spawn'], () => refuse('subprocess'));
precede(net.Socket.prototype, ['connect'], () => refuse('connect'));
precede(net.Server.prototype, ['listen'], () => {
  effects.listenCount += 1;
  refuse('listen');
});
precede(dgram.Socket.prototype, ['bind', 'send'], () => refuse('connect'));
precede(dns, ['lookup', 'resolve'], () => refuse('connect'));
precede(dns.promises, ['lookup', 'resolve'], () => refuse('connect'));
syncBuiltinESMExports();

/**
 * Guards what a realm has of its own. A runner may give each test file a new one.
 * @param {any} realm
 */
function guardRealm(realm) {
  if (guardedProcesses.has(realm.process)) return;
  guardedProcesses.add(realm.process);
  precede(realm, ['fetch'], () => refuse('connect'));
  precede(realm.process, ['kill', 'abort', 'chdir', 'umask', 'setuid'], (_, name) => refuse(name));
  precede(realm.process, ['emitWarning'], () => (effects.hasWarned = true));
  realm.process.exit = () => {
    effects.hasExited = true;
    stop();
  };
}

/** Forgets what has been attempted, and gives it. */
function takeEffects() {
  const attempted = [...effects.attempted];
  effects.attempted.clear();
  return attempted;
}

module.exports = { effects, guardRealm, precede, takeEffects };
