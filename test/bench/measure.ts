import { spawnSync } from 'node:child_process';
import { Folder } from '../support/scratch.js';
import { BIN } from '../support/shared.js';
import { start } from '../support/world.js';

const RUNS = Number(process.env.RUNS ?? 7);
/** A run of some tens of milliseconds is noisier, so it is repeated more often. */
export const QUICK_RUNS = 3 * RUNS;
export const FOLDERS = ['.claude/skills', '.agents/skills'];
const probe = new Folder().write({
  'peak.cjs':
    "process.on('exit', () => require('fs').appendFileSync(process.env.PEAK, process.resourceUsage().maxRSS + '\\n'));",
});

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs a process with nothing in its environment but PATH and a scratch HOME. */
export async function run(p, command, args, { input = '', env = {} } = {}) {
  const result = await start(command, args, {
    cwd: p.root,
    input,
    env: { PATH: process.env.PATH, HOME: p.home.root, ...p.env, ...env },
  });
  if (result.code !== 0)
    throw new Error(`${command} ${args.join(' ')} exited with ${result.code}:\n${result.text.slice(-2000)}`);
  return result;
}

export const skills = (p, args, options) => run(p, process.execPath, [BIN, ...args], options);

export const NODE = {
  name: 'node -e 0',
  prepare: () => Object.assign(probe, { home: probe }),
  work: (p) => run(p, process.execPath, ['-e', '0']),
};

export function check(condition, what) {
  if (!condition) throw new Error(`wrong result, so the time does not count: ${what}`);
}

export const installed = (count) => (p) =>
  check(
    FOLDERS.every((folder) => p.installed(folder).length === count),
    `${count} skills in both folders`,
  );

export const upToDate = (_, { stdout }) => check(stdout.includes('Up to date'), 'nothing to do');

/**
 * Times the contenders in alternation. `prepare` and `verify` are not timed. One extra round first warms the system's
 * caches, and reads the peak memory of the largest Node process.
 */
export async function compare(contenders, runs = RUNS) {
  const results = contenders.map(({ name }) => ({ name, times: [], peak: 0 }));
  for (let round = 0; round <= runs; round++) {
    for (const [index, { prepare, work, verify, discard }] of contenders.entries()) {
      const p = await prepare();
      const env = p.env;
      probe.write({ peak: '' });
      if (round === 0)
        p.env = { ...env, NODE_OPTIONS: `--require ${probe.path('peak.cjs')}`, PEAK: probe.path('peak') };
      // Otherwise one contender pays for writing out the files of the one before.
      spawnSync('sync');
      const began = performance.now();
      const output = await work(p);
      if (round > 0) results[index].times.push(performance.now() - began);
      else results[index].peak = Math.max(...probe.read('peak').split('\n').map(Number)) / 1024;
      p.env = env;
      await verify?.(p, output);
      if (discard) for (const folder of [p, p.home]) folder.write({ '.': null });
    }
  }
  return results.map(({ name, times, peak }) => ({
    name,
    ms: median(times),
    mean: times.reduce((a, b) => a + b, 0) / times.length,
    peak,
  }));
}

export const misses = [];

/** Prints one figure, and whether it meets its target. */
export function report(label, figure, { value, most, least, unit = 'x' } = {}) {
  const met = value === undefined || ((most === undefined || value <= most) && (least === undefined || value >= least));
  if (!met) misses.push(label);
  const target =
    most !== undefined ? `  (at most ${most}${unit})` : least !== undefined ? `  (at least ${least}${unit})` : '';
  console.log(
    `  ${label.padEnd(50)}${figure.padEnd(22)}${value === undefined ? '' : value.toFixed(2) + unit}${target}${met ? '' : '  MISSED'}`.trimEnd(),
  );
}

export const shown = ({ ms, peak }) =>
  `${ms.toFixed(0).padStart(6)} ms${peak ? `${peak.toFixed(0).padStart(6)} MB` : ''}`;

export function ratio(result, base, target) {
  report(result.name, shown(result), { value: result.ms / base.ms, ...target });
}
