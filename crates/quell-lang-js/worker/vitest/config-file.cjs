// Vite compiles its settings to a file inside the project, where the sandbox lets nothing be written.
// That file names all its imports in full, so it works as well from the temp folder.
'use strict';

/** @type {any} */
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const os = require('node:os');
const path = require('node:path');
const url = require('node:url');

const COMPILED = /\.timestamp-\d+-\w+(\.mjs)?$|[\\/]\.vite-temp[\\/]?$/;

/**
 * @param {any} holder
 * @param {string} name
 */
function redirect(holder, name) {
  holder[name] = new Proxy(holder[name], {
    apply(real, receiver, [file, ...rest]) {
      const isCompiled = typeof file === 'string' && COMPILED.test(file);
      return Reflect.apply(real, receiver, [
        isCompiled ? path.join(os.tmpdir(), path.basename(file)) : file,
        ...rest,
      ]);
    },
  });
}

redirect(fs.promises, 'mkdir');
redirect(fs.promises, 'writeFile');
redirect(fs, 'unlink');
redirect(url, 'pathToFileURL');
syncBuiltinESMExports();
