// Leaves V8's compiled code beside the bundle, so that even a machine's first sync need not compile it. V8 keeps only
// the functions that have run, so this runs a real update. The code serves the Node version that built it, and no other.
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

function rehearse(scratch) {
  const [registry, project, cache] = ['registry', 'project', 'cache'].map((name) => join(scratch, name));
  // Git's variables would lead it to another repository, and Node's flags would make the code useless without them.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(GIT_|NODE_|XDG_)/.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: scratch, XDG_CACHE_HOME: cache, GIT_CONFIG_NOSYSTEM: '1' };
  const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, stdio: 'pipe' });
  const git = (...args) => run(registry, 'git', '-c', 'user.name=build', '-c', 'user.email=', ...args);
  const skills = (command) => run(project, process.execPath, resolve('bin/skills.cjs'), command);
  const publish = (category) => {
    cpSync(`skills/${category}`, join(registry, 'skills', category), { recursive: true });
    appendFileSync(join(registry, 'skills/common/common-git/SKILL.md'), '\n');
    git('add', '.');
    git('commit', '--message', category);
  };

  cpSync('skills/metadata.json', join(registry, 'skills/metadata.json'));
  git('init');
  publish('common');
  mkdirSync(project);
  const config = `registry: ${JSON.stringify(pathToFileURL(registry))}\nagents: [claude, codex]\nskills: "*"\n`;
  writeFileSync(join(project, '.skillsrc'), config);
  skills('sync');
  publish('typescript');
  skills('update');
  return join(cache, 'skillsrc/code');
}

export function precompile() {
  const scratch = mkdtempSync(join(tmpdir(), 'skillsrc-build-'));
  try {
    cpSync(rehearse(scratch), 'dist/code', { recursive: true });
  } catch (error) {
    console.warn(`The first run will compile its own code: ${error.message}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
