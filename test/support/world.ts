import { execFileSync, spawn } from 'node:child_process';
import { cpSync } from 'node:fs';
import Module from 'node:module';
import { pathToFileURL } from 'node:url';
import { Folder, scratch } from './scratch.js';
import { BIN, REPO } from './shared.js';

export const isWindows = process.platform === 'win32';

/** The built command in a folder of its own, where its files may be changed. */
export function packageCopy() {
  const copy = new Folder();
  for (const part of ['bin', 'dist', 'package.json']) cpSync(`${REPO}/${part}`, copy.path(part), { recursive: true });
  return copy;
}

export function environment(home) {
  const kept = ['PATH', 'Path', 'PATHEXT', 'SystemRoot', 'TEMP', 'SKILLS_NO_CACHE', 'TEST_COMPILE_CACHE'].filter(
    (name) => process.env[name],
  );
  return {
    ...Object.fromEntries(kept.map((name) => [name, process.env[name]])),
    ...(process.env.COUNTS_FOLDER && { NODE_V8_COVERAGE: process.env.COUNTS_FOLDER, NODE_DISABLE_COMPILE_CACHE: '1' }),
    HOME: home,
    USERPROFILE: home,
    XDG_CACHE_HOME: `${home}/.cache`,
    XDG_STATE_HOME: `${home}/.local/state`,
    XDG_CONFIG_HOME: `${home}/.config`,
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

const IDENTITY = {
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.com',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.com',
};

export function gitEnvironment(home) {
  return { ...environment(home), ...IDENTITY };
}

export function start(command, args, { input = '', ...options }) {
  const child = spawn(command, args, options);
  const output = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => output[name].push(chunk));
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code, signal) => {
      const [stdout, stderr] = [output.stdout, output.stderr].map((chunks) => Buffer.concat(chunks).toString());
      resolve({ code, signal, stdout, stderr, text: stdout + stderr });
    });
  });
  return Object.assign(done, { child, soFar: () => Buffer.concat([...output.stdout, ...output.stderr]).toString() });
}

export function skill(
  name,
  { description = `Covers ${name}. Use when working on ${name}.`, front = '', body = BODY } = {},
) {
  return `---\nname: ${name}\ndescription: ${description}\n${front}${front && '\n'}---\n# ${name}\n\n${body}`;
}

export const BODY = 'First rule.\n\nSecond rule.\n\nThird rule.\n\nFourth rule.\n';

export function triggers({ files, keywords, ...more }) {
  return `metadata:\n  triggers: ${JSON.stringify({ files, keywords, ...more })}`;
}

/** Registry files for `category/name` ids. */
export function skills(...ids) {
  return Object.fromEntries(ids.map((id) => [`skills/${id}/SKILL.md`, skill(id.split('/').at(-1))]));
}

export class Repo extends Folder {
  home = new Folder();

  git(...args) {
    return execFileSync('git', ['-c', 'gc.auto=0', ...args], {
      cwd: this.root,
      env: gitEnvironment(this.home.root),
      stdio: 'pipe',
      maxBuffer: 1 << 28,
    })
      .toString()
      .trim();
  }

  commit(files = {}, tag = undefined) {
    if (!this.has('.git')) this.git('init', '-q', '-b', 'main');
    this.write(files).git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'Change');
    if (tag) this.git('tag', '-a', '-m', tag, tag);
    return this;
  }

  get url() {
    return pathToFileURL(this.root).href;
  }

  get head() {
    return this.git('rev-parse', 'HEAD');
  }
}

export function gitRegistry(files, tag = undefined) {
  return new Repo().commit({ 'skills/metadata.json': '{}', ...files }, tag);
}

// Coverage is counted on freshly compiled code, and newer versions of Node have a compile cache of their own.
const usesCompileCache = process.env.TEST_COMPILE_CACHE && !process.env.COUNTS_FOLDER && !Module.enableCompileCache;
const COMMAND = usesCompileCache ? `${REPO}/test/support/cached-command.cjs` : BIN;
/** A project with a home folder of its own, driven through the built command. */
export class Project extends Repo {
  env = {};
  nodeFlags = [];

  /** JSON is YAML too. */
  configure(config) {
    return this.write({ '.skillsrc': typeof config === 'string' ? config : JSON.stringify(config, null, 2) });
  }

  start(args, options = {}) {
    return start(process.execPath, [...this.nodeFlags, COMMAND, ...args], {
      cwd: this.root,
      env: { ...environment(this.home.root), ...this.env },
      ...options,
    });
  }

  run(...args) {
    return this.start(args);
  }

  /** Runs a command that must succeed. */
  async ok(...args) {
    const result = await this.run(...args);
    if (result.code !== 0) throw new Error(`skills ${args.join(' ')} exited with ${result.code}:\n${result.text}`);
    return result;
  }

  async report(...args) {
    const { code, stdout, text } = await this.run(...args, '--json');
    if (!stdout) throw new Error(`skills ${args.join(' ')} printed no JSON:\n${text}`);
    return { code, ...JSON.parse(stdout) };
  }

  installed(folder = '.claude/skills') {
    return this.files(folder)
      .flatMap((name) => name.slice(folder.length + 1).match(/^([^/]+)\/SKILL\.md$/)?.[1] ?? [])
      .sort();
  }

  /** A teammate's fresh clone, with an empty cache. */
  clone(...options) {
    const copy = new Project();
    copy.git('clone', '-q', ...options, this.root, '.');
    return copy;
  }
}

export function project(config, files = {}, root = scratch()) {
  const made = new Project(root).write(files);
  return config === undefined ? made : made.configure(config);
}

/** A project that takes all of a registry for Claude, unless `config` says otherwise. */
export function projectOn(registry, config = {}, files = {}) {
  return project({ registry: registry.url ?? registry, agents: ['claude'], skills: '*', ...config }, files);
}

export async function synced(registry, config = {}, files = {}) {
  const made = projectOn(registry, config, files);
  await made.ok('sync');
  return made;
}

export const LOCAL = /^\.skillsrc\.local\//;

export async function until(condition, what = 'the condition') {
  for (
    const deadline = Date.now() + 30_000;
    !(await condition());
    await new Promise((resolve) => setTimeout(resolve, 25))
  ) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${typeof what === 'function' ? what() : what}`);
  }
}
