import { basename, join, resolve, sep } from 'node:path';
import { compare, unique } from '../base/collections.js';
import type { Disk } from '../base/disk.js';
import { messageOf } from '../base/errors.js';
import { SKILL_FILE } from '../model/skill.js';
import type { LoadError, LoaderOptions, Scope } from './types.js';

export interface SkillFile {
  readonly id: string;
  readonly scope: Scope;
  /** The scope's folder that holds it. */
  readonly root: string;
  readonly path: string;
}

const SCOPES: readonly Scope[] = ['user', 'repo', 'org'];
const DEEPEST = 8;
const FOLDERS_AND_LINKS = { kinds: ['folder', 'link'], name: /^(?!(\.git|node_modules)$)/ } as const;

export function scopeFolders(paths: LoaderOptions['paths']): { scope: Scope; root: string }[] {
  return SCOPES.flatMap((scope) =>
    unique([paths[scope] ?? []].flat().map((path) => resolve(path))).map((root) => ({ scope, root })),
  );
}

/** Every `SKILL.md`, in the order of precedence: by scope, then by path. */
export function findSkillFiles(disk: Disk, paths: LoaderOptions['paths']): { files: SkillFile[]; errors: LoadError[] } {
  const files: SkillFile[] = [];
  const errors: LoadError[] = [];
  for (const { scope, root } of scopeFolders(paths)) {
    const walk = (folder: string, through: readonly string[], depth: number): void => {
      const path = `${folder}${sep}${SKILL_FILE}`;
      try {
        if (disk.kind(path) !== 'missing') return void files.push({ id: basename(folder), scope, root, path });
        for (const { name, kind } of depth < DEEPEST ? disk.list(folder, FOLDERS_AND_LINKS) : []) {
          const inner = `${folder}${sep}${name}`;
          const real = kind === 'link' ? disk.absolute(disk.realPath(inner)) : undefined;
          if (real === undefined) walk(inner, through, depth + 1);
          else if (
            !through.includes(real) &&
            !join(disk.absolute(disk.realPath(folder)), '/').startsWith(join(real, '/'))
          )
            walk(inner, [...through, real], depth + 1);
        }
      } catch (error) {
        errors.push({ reason: 'io_failure', id: basename(folder), scope, path: folder, message: messageOf(error) });
      }
    };
    walk(root, [], 0);
  }
  files.sort((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope) || compare(a.path, b.path));
  return { files, errors };
}
