import { basename, join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { LIBRARY_FOLDER } from '../agents/table.js';
import { sortBy, valueAt } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { SkillsError } from '../base/errors.js';
import { lstat, readRegular, signatureOf } from '../base/probe.js';
import { parseJson } from '../base/text.js';
import { SKILL_INDEX_FILE } from '../indexes/skill-index.js';
import { SKILL_FILE } from '../model/skill.js';
import { readHead, SCRATCH_BYTES, type SkillHeader } from './read.js';
import { findSkillFiles, type SkillFile, scopeFolders } from './skill-files.js';
import type { LoadError, LoaderOptions, Shadowed } from './types.js';

export interface LoaderEntry extends SkillFile {
  head: SkillHeader;
  /** The tier that a `skill-index.json` gives it. */
  readonly marked: 'always' | 'deferred' | undefined;
  readonly handler: string | undefined;
}

export interface Survey {
  /** The winners by id, in order. */
  readonly skills: ReadonlyMap<string, LoaderEntry>;
  readonly errors: LoadError[];
  readonly shadowed: Shadowed[];
  /** Every file's head by path, for the next survey to reuse. */
  readonly heads: ReadonlyMap<string, SkillHeader>;
}

const HANDLERS = ['index.ts', 'index.js'];

function loadError({ id, scope, path }: SkillFile, error: SkillsError): LoadError {
  const named = ['symlink_refused', 'unsafe_yaml', 'frontmatter_unterminated', 'io_failure'] as const;
  return { reason: named.find((reason) => reason === error.code) ?? 'schema', id, scope, path, message: error.message };
}

function tierReader(paths: LoaderOptions['paths']): (file: SkillFile) => LoaderEntry['marked'] {
  const indexes = scopeFolders(paths).map(({ scope, root }) => {
    const path = join(root, SKILL_INDEX_FILE);
    try {
      return { scope, skills: valueAt(parseJson(readRegular(path, lstat(path))?.toString() ?? ''), 'skills') };
    } catch {
      return { scope, skills: undefined };
    }
  });
  return ({ id, scope, root }) => {
    const tier = indexes
      .map((index) => index.scope === scope && valueAt(index.skills, id, 'tier'))
      .find((found) => found === 'always' || found === 'deferred');
    return (tier as LoaderEntry['marked']) ?? (basename(root) === basename(LIBRARY_FOLDER) ? 'deferred' : undefined);
  };
}

/** Reads the front matter of every skill, but for files that have not changed since the `earlier` survey. */
export async function surveyScopes(paths: LoaderOptions['paths'], earlier: Survey | undefined): Promise<Survey> {
  const { files, errors } = findSkillFiles(new Disk(process.cwd()), paths);
  const tierOf = tierReader(paths);
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  const heads = new Map<string, SkillHeader>();
  const skills = new Map<string, LoaderEntry>();
  const shadowed: Shadowed[] = [];
  const seen = new Set<string>();
  for (const [index, file] of files.entries()) {
    if (index % 256 === 255) await breathe();
    const { id, scope, path } = file;
    try {
      const kept = heads.get(path) ?? earlier?.heads.get(path);
      const head =
        kept?.signature && kept.signature === signatureOf(lstat(path)) ? kept : await readHead(path, scratch);
      const winner = skills.get(id);
      // A copy in another agent's folder is the same skill, and so is a folder that two scopes share.
      const isCopy = seen.has(`${scope} ${id} ${head.hash}`) || heads.has(path);
      heads.set(path, head);
      seen.add(`${scope} ${id} ${head.hash}`);
      if (!winner) {
        const handler = HANDLERS.map((name) => path.slice(0, -SKILL_FILE.length) + name).find((candidate) =>
          lstat(candidate)?.isFile(),
        );
        skills.set(id, { ...file, head, marked: tierOf(file), handler });
      } else if (!isCopy) {
        shadowed.push({
          event: 'skill_shadowed',
          id,
          winnerScope: winner.scope,
          winnerPath: winner.path,
          shadowedScope: scope,
          shadowedPath: path,
        });
      }
    } catch (error) {
      if (!(error instanceof SkillsError)) throw error;
      errors.push(loadError(file, error));
    }
  }
  return { skills: new Map(sortBy(skills, ([id]) => id)), errors, shadowed, heads };
}
