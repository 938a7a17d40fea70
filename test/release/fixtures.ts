import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import sqlite from 'node-sqlite3-wasm';
import { Folder } from '../support/scratch.js';
import { BIN } from '../support/shared.js';
import { environment, gitEnvironment, Project, Repo, start } from '../support/world.js';

// A fixture holds what a released version left on a user's machine. It is one JSON file of paths and contents, so that
// Git's ignore rules and line ends cannot alter it, and no tool takes its files for skills of this repository.

export const FROZEN = new Folder(join(import.meta.dirname, 'frozen'));
export const RELEASES = readdirSync(FROZEN.root).filter((name) => !name.startsWith('.'));

export const SOURCE = 'acme/skills';

/** Builds the registry that the fixtures were synced from. Dates are fixed, so its commits always get the same ids. */
export function buildRegistry(commits) {
  const registry = new Repo();
  registry.git('init', '-q', '-b', 'main', '--object-format=sha1');
  for (const [index, files] of commits.entries()) {
    const date = `2026-01-0${index + 1}T12:00:00Z`;
    const env = { ...gitEnvironment(registry.home.root), GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    registry.write(files).git('add', '-A');
    // Windows has no run bit on disk, so Git is told about it.
    for (const path of Object.keys(files)) if (files[path]?.run) registry.git('update-index', '--chmod=+x', path);
    execFileSync('git', ['commit', '-q', '-m', `Version ${index + 1}`], { cwd: registry.root, env });
  }
  return registry;
}

function commandFolder() {
  const line = `"${process.execPath}" "${BIN}"`;
  return new Folder().write({ skillsrc: { run: `#!/bin/sh\nexec ${line} "$@"\n` }, 'skillsrc.cmd': `@${line} %*\r\n` })
    .root;
}

/** A project and a home folder, driven through the current command or through a release's. */
export class Machine extends Project {
  constructor(command = BIN) {
    super();
    this.command = command;
    this.commandFolder = commandFolder();
  }

  start(args, options = {}) {
    // The fixtures' hooks run the command from the PATH, and `doctor` tries them.
    const env = { ...environment(this.home.root), PATH: this.commandFolder + delimiter + process.env.PATH };
    return start(process.execPath, [this.command, ...args], { cwd: this.root, env, ...options });
  }

  /** Makes Git fetch `SOURCE` from a local registry, so that the lock holds no path of this machine. */
  useRegistry(registry) {
    const address = `https://github.com/${SOURCE}`;
    this.home.write({
      '.gitconfig': `[url "${registry.url}"]\n\tinsteadOf = ${address}\n\tinsteadOf = ${address}.git\n`,
    });
    return this;
  }

  /** The texts that differ from one machine to the next, by the placeholder that stands for each. */
  get placeholders() {
    return {
      '{{project}}': this.root,
      '{{home}}': this.home.root,
      // The statistics database is named by this hash. It is a stored format, so the formula is not taken from src/.
      '{{project-key}}': createHash('sha256').update(this.root).digest('hex').slice(0, 24),
    };
  }
}

function replaceEach(text, pairs) {
  return pairs.reduce((result, [from, to]) => result.replaceAll(from, () => to), text);
}

function replaceInFile(path, text, pairs) {
  const inJson = (plain) => JSON.stringify(plain).slice(1, -1);
  return replaceEach(text, path.endsWith('.json') ? pairs.map((pair) => pair.map(inJson)) : pairs);
}

function replaceInDatabase(bytes, pairs) {
  const folder = new Folder().write({ 'copy.sqlite': bytes });
  const database = new sqlite.Database(folder.path('copy.sqlite'));
  for (const pair of pairs) database.run('UPDATE skills SET path = replace(path, ?, ?)', pair);
  // The old paths would otherwise stay in the file's unused space.
  database.exec('VACUUM');
  database.close();
  return folder.bytes('copy.sqlite');
}

/** Turns a machine's files into a fixture. The cache is left out, since users may delete it at any time. */
export function packFixture(machine) {
  const pairs = Object.entries(machine.placeholders).map(([placeholder, text]) => [text, placeholder]);
  const packFile = (folder, path) => {
    if (path.endsWith('.sqlite'))
      return { database: gzipSync(replaceInDatabase(folder.bytes(path), pairs)).toString('base64') };
    const text = replaceInFile(path, folder.read(path), pairs);
    return statSync(folder.path(path)).mode & 0o100 ? { run: text } : text;
  };
  const packFolder = (folder) =>
    Object.fromEntries(
      folder
        .files()
        .filter((path) => !/^\.(cache\/|gitconfig$)/.test(path))
        .map((path) => [replaceEach(path, pairs), packFile(folder, path)]),
    );
  return { project: packFolder(machine), home: packFolder(machine.home) };
}

/** Writes a fixture's files onto a new machine. */
export function unpackFixture(fixture, command = BIN) {
  const machine = new Machine(command);
  const pairs = Object.entries(machine.placeholders);
  const unpackFile = (path, content) => {
    if (content.database) return replaceInDatabase(gunzipSync(Buffer.from(content.database, 'base64')), pairs);
    return content.run ? { run: replaceInFile(path, content.run, pairs) } : replaceInFile(path, content, pairs);
  };
  const unpackFolder = (folder, files) => {
    for (const [path, content] of Object.entries(files))
      folder.write({ [replaceEach(path, pairs)]: unpackFile(path, content) });
  };
  unpackFolder(machine, fixture.project);
  unpackFolder(machine.home, fixture.home);
  return machine;
}

/**
 * Runs a command with `--json`, and gives its exit code and its document. Placeholders stand for the machine's folders,
 * and for the id of a backup that is not in `fixture`, since that comes from the clock.
 */
export async function recordOutput(machine, fixture, command) {
  const [line, input] = command.split(' < ');
  const { code, stdout, text } = await machine.start([...line.split(' '), '--json'], { input });
  if (!stdout) throw new Error(`skills ${line} printed no JSON:\n${text}`);
  const stored = JSON.stringify(fixture);
  const withPlaceholders = (value) => {
    const pairs = Object.entries(machine.placeholders).flatMap(([placeholder, local]) => [
      [local, placeholder],
      [local.replaceAll('\\', '/'), placeholder],
    ]);
    return replaceEach(value, pairs)
      .replace(/(?<=\{\{(?:project|home)\}\})\S+/g, (path) => path.replaceAll('\\', '/'))
      .replace(/\d{8}-\d{6}-[\da-f]{4}/g, (id) => (stored.includes(id) ? id : '{{new-backup}}'));
  };
  return {
    code,
    json: JSON.parse(stdout, (_, value) => (typeof value === 'string' ? withPlaceholders(value) : value)),
  };
}

/** One frozen release: its fixtures, and its registry as it was at the freeze and one commit later. */
export function frozenRelease(release) {
  const read = (name) => FROZEN.json(`${release}/${name}.json`);
  const commits = read('registry');
  const registries = { atFreeze: buildRegistry(commits.slice(0, -1)), later: buildRegistry(commits) };
  return { read, registries };
}
