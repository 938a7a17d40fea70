#!/usr/bin/env node
const { join } = require('node:path');

// Node 22.8 and later can keep compiled code, and they run what they find there. So the folder is inside this package,
// where only someone who could already change the program can write. The user's cache may be restored from another CI
// job, and Node's default folder lies in the temporary folder that all users share.
require('node:module').enableCompileCache?.(join(__dirname, '../node_modules/.cache/skillsrc/compiled'));
require('../dist/cli.cjs');
