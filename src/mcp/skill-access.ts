import { readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { unique } from '../base/collections.js';
import { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { SkillsError } from '../base/errors.js';
import { leavesRoot, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { isBinary } from '../base/text.js';
import { loaderFor } from '../loader/for-command.js';
import type { SkillLoader } from '../loader/skill-loader.js';
import type { Skill } from '../loader/types.js';
import { SKILL_FILE } from '../model/skill.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { readDisabled, withPersonalLock } from '../project/personal.js';
import { scopesOf } from '../scopes/command-scopes.js';
import type { SearchFolder } from '../scopes/search-folders.js';
import { copiesOf, findSkillFiles, preferredPathOf, type SkillCopies } from '../scopes/skill-files.js';

export interface SkillWithFiles extends Skill {
  /** The skill's other files, relative to its folder. */
  readonly files: readonly string[];
}

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_FILES_LISTED = 100;

function filesOf(copies: SkillCopies): string[] {
  const files = unique(copies.flatMap((copy) => new Disk(dirname(copy.path)).filesBelow('')));
  return files.filter((path) => path !== SKILL_FILE).slice(0, MAX_FILES_LISTED);
}

/** A skill's files may lie in one of its copies, or among the shared references of its category. */
function readableFolders(copies: SkillCopies, searchFolders: readonly SearchFolder[]): string[] {
  const [{ locked, searchFolder }] = copies;
  const roots = searchFolders.filter(({ installation }) => installation === searchFolder.installation);
  const sharedReferences = locked ? roots.map(({ root }) => join(realPath(root), locked.category, 'references')) : [];
  return [...copies.map((copy) => realPath(dirname(copy.path))), ...sharedReferences];
}

/** Gives read-only access to skills and their files, as they are on disk at each call. */
export class SkillAccess {
  /** The loader is kept between calls for its caches, until the project or its `stats` setting changes. */
  private current: { readonly loader: SkillLoader; readonly key: string } | undefined;
  private searchFolders: readonly SearchFolder[] = [];

  constructor(private readonly options: ProjectOptions) {}

  async skills(names: readonly string[]): Promise<SkillWithFiles[]> {
    const { found } = await this.load(names);
    return found.map(({ skill, copies }) => ({ ...skill, files: filesOf(copies) }));
  }

  /** Reads one of a skill's files. Links are resolved before the path is checked, so none can lead out of the skill. */
  async file(name: string, path: string): Promise<string> {
    const { found, searchFolders } = await this.load([name]);
    const { copies } = found[0] as (typeof found)[number];
    const allowedFolders = readableFolders(copies, searchFolders);
    const resolveAllowed = (absolute: string): string => {
      const real = absolute.includes('\0') ? undefined : realPath(absolute);
      if (real && allowedFolders.some((folder) => !leavesRoot(portablePath(folder, real)))) return real;
      throw new SkillsError(
        'path_unsafe',
        `${JSON.stringify(path)} is outside the folder of ${name}`,
        'get_skill lists the files that can be read.',
      );
    };
    const skillFolder = dirname(copies[0].path);
    const requested = resolve(skillFolder, path);
    resolveAllowed(requested);
    const chosen = resolveAllowed(preferredPathOf(copies, portablePath(skillFolder, requested)));

    const stats = statSync(chosen, { throwIfNoEntry: false });
    if (!stats?.isFile()) {
      const hint = `it has: ${filesOf(copies).join(', ') || 'no other files'}.`;
      throw new SkillsError('file_unreadable', `${name} has no file ${JSON.stringify(path)}`, hint);
    }
    const bytes = stats.size <= MAX_FILE_BYTES ? readFileSync(chosen) : undefined;
    if (!bytes || isBinary(bytes))
      throw new SkillsError(
        'file_unreadable',
        `${path} is not text of at most 1 MiB`,
        'open the file with another tool.',
      );
    return decode(bytes);
  }

  async close(): Promise<void> {
    await this.current?.loader.close();
  }

  private async load(
    names: readonly string[],
  ): Promise<{ found: { skill: Skill; copies: SkillCopies }[]; searchFolders: readonly SearchFolder[] }> {
    const loaded = withPersonalLock(loadNearestOrEmpty(this.options));
    const disabled = readDisabled(loaded);
    const searchFolders = scopesOf(loaded).folders;
    this.searchFolders = searchFolders;
    const key = JSON.stringify([loaded.project.root, loaded.config.stats]);
    if (this.current?.key !== key) {
      void this.current?.loader.close();
      this.current = { loader: loaderFor(loaded, () => this.searchFolders), key };
    }
    const { loader } = this.current;
    await loader.initialize();
    const skills = await Promise.all(names.map((name) => loader.loadSkill(name)));
    const { files } = findSkillFiles(loaded.disk, searchFolders);
    const found = skills.map((skill) => {
      if (disabled.has(skill.id))
        throw new SkillsError(
          'skill_unavailable',
          `the user has switched ${skill.id} off`,
          'go on without that skill.',
        );
      if (!skill.available) throw new SkillsError('skill_unavailable', `${skill.id} ${skill.unavailableReason}`);
      const served = files.find(({ path }) => path === skill.path);
      if (!served) throw new SkillsError('io_failure', `${skill.path} is gone`);
      return { skill, copies: copiesOf(served, files) };
    });
    return { found, searchFolders };
  }
}
