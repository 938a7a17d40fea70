// npm run bench -- [--peers] [section...]. RUNS sets the number of timed runs.
import { cpus } from 'node:os';
import { cleanUp } from '../support/scratch.js';
import { hasShared } from '../support/shared.js';
import { misses } from './measure.js';
import { SECTIONS as network } from './network.js';
import { installPeers } from './peers.js';
import { SECTIONS as quality } from './quality.js';
import { SECTIONS as runtime } from './runtime.js';
import { SECTIONS as sync } from './sync.js';

const sections = { ...sync, ...network, ...runtime, ...quality };
const words = process.argv.slice(2);
const asked = words.filter((word) => word !== '--peers');
if (asked.some((name) => !sections[name])) throw new Error(`The sections are: ${Object.keys(sections).join(', ')}`);

console.log(
  `Node ${process.versions.node}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}; ${hasShared ? "the standard registry's" : 'generated'} skills. Medians, and peak memory.`,
);
try {
  const peers = words.includes('--peers') && installPeers();
  for (const name of asked.length > 0 ? asked : Object.keys(sections)) await sections[name](peers);
} finally {
  await cleanUp();
}
console.log(misses.length > 0 ? `Targets missed: ${misses.join('; ')}` : 'Every target is met.');
