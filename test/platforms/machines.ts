import { randomUUID } from 'node:crypto';
import { BIN } from '../support/shared.js';
import { environment, start } from '../support/world.js';
import { inPackage, pathWith, WINE_PREFIX } from './tools.js';

// A machine runs Node with some arguments in a project, and gives the exit code and the output.

export function linux(...folders) {
  return (p, args, { cwd = p.root } = {}) =>
    start('node', args, { cwd, env: { ...environment(p.home.root), PATH: pathWith(...folders) } });
}

export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

/** Windows Node cannot use a Unix pipe, so its output goes to files. */
export async function wine(p, args, { cwd = p.root } = {}) {
  const name = randomUUID();
  const env = {
    PATH: process.env.PATH,
    HOME: p.home.root,
    LANG: 'C.UTF-8',
    WINEPREFIX: WINE_PREFIX,
    WINEDEBUG: '-all',
    WINEPATH: [inPackage('node-windows/bin'), p.home.path('bin')].map(windowsPath).join(';'),
    FILES: p.home.path(name),
  };
  const script = 'wine "$@" < /dev/null > "$FILES.out" 2> "$FILES.err"';
  const { code } = await start('sh', ['-c', script, 'sh', inPackage('node-windows/bin/node.exe'), ...args], {
    cwd,
    env,
  });
  const [stdout, stderr] = [p.home.read(`${name}.out`), p.home.read(`${name}.err`)];
  return { code, stdout, stderr, text: stdout + stderr };
}

/** Makes a project's `run`, `ok` and `report` use a machine. */
export function on(machine, p) {
  return Object.assign(p, { start: (args, options) => machine(p, [BIN, ...args], options) });
}

/** Runs a line in the machine's own shell, which is sh or cmd. */
export function inShell(machine, p, line, { input, cwd }) {
  const script = `const { stdout, status } = child_process.spawnSync(process.argv[1], { shell: true, input: process.argv[2] });
    fs.writeSync(1, stdout);
    process.exitCode = status;`;
  return machine(p, ['-e', script, line, input], { cwd });
}
