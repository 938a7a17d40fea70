// Runs real commands in a terminal (tmux), and draws what it shows as docs/demo.svg.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const COMMANDS = [
  'skills init --yes --quiet',
  'skills add database/migrations',
  "echo 'Name the rollback.' >> .claude/skills/database-migrations/SKILL.md",
  'skills sync',
  'skills match --prompt "rename a column without downtime"',
  'skills context',
];
const COLUMNS = 100;
const CHARACTER_WIDTH = 8.4;
const LINE_HEIGHT = 18;
const MARGIN = 16;
/** The colour for each of the terminal's style codes: bold, dim, red, green, yellow and cyan. */
const COLORS = { 1: '#ffffff', 2: '#8b949e', 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 36: '#79c0ff' };

const home = mkdtempSync(join(tmpdir(), 'skillsrc-picture-'));
const project = join(home, 'shop');
mkdirSync(join(project, '.claude'), { recursive: true });
writeFileSync(join(project, 'package.json'), '{"dependencies": {"next": "16", "typescript": "5", "skillsrc": "*"}}');
symlinkSync(resolve('bin/skills.cjs'), join(home, 'skills'));
writeFileSync(
  join(home, 'run'),
  `${COMMANDS.map((line) => `cat <<'END'\n$ ${line}\nEND\n${line}\n`).join('')}echo THE-END; cat`,
);

const env = { PATH: `${home}:${process.env.PATH}`, HOME: home, LANG: 'C.UTF-8' };
const tmux = (...args) => execFileSync('tmux', ['-S', join(home, 'socket'), ...args], { env }).toString();
tmux('new-session', '-d', '-x', String(COLUMNS), '-y', '100', '-c', project, 'sh', join(home, 'run'));
for (let tries = 0; tries < 300 && !tmux('capture-pane', '-p').includes('THE-END'); tries++) await sleep(100);
const lines = tmux('capture-pane', '-p', '-e').split('THE-END')[0].split('\n').slice(0, -1);
tmux('kill-server');
rmSync(home, { recursive: true, force: true });

// A colour lasts until the next style code, even across lines. Code 49 resets only the background.
let color;
const rows = lines.map((line, row) => {
  const spans = line.split('\x1b[').map((part, index) => {
    const [, codes, text] = index === 0 ? [part, undefined, part] : /^([\d;]*)m(.*)/.exec(part);
    for (const code of codes?.split(';') ?? []) color = COLORS[code] ?? (code === '49' ? color : undefined);
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll(' ', '\u00a0');
    return color && text ? `<tspan fill="${color}">${escaped}</tspan>` : escaped;
  });
  return `<text x="${MARGIN}" y="${MARGIN + LINE_HEIGHT * (row + 1) - 4}">${spans.join('')}</text>`;
});
const size = `width="${COLUMNS * CHARACTER_WIDTH + 2 * MARGIN}" height="${lines.length * LINE_HEIGHT + 2 * MARGIN}"`;
writeFileSync(
  'docs/demo.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13.9" fill="#c9d1d9">\n<rect ${size} rx="8" fill="#0d1117"/>\n${rows.join('\n')}\n</svg>\n`,
);
