import { readFileSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { Disk } from '../base/disk.js';
import { decode } from '../base/encoding.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { leavesRoot, portablePath } from '../base/paths.js';
import { realPath } from '../base/probe.js';
import { didYouMean } from '../base/suggest.js';
import { isBinary } from '../base/text.js';
import { ownersIn } from '../installed/owners.js';
import type { SkillLoader } from '../loader/skill-loader.js';
import type { Skill } from '../loader/types.js';
import { parseSkill, SKILL_FILE } from '../model/skill.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { loaderFor, scopesOf } from '../routing/scopes.js';

export interface Workflow {
  readonly name: string;
  readonly description: string;
  readonly text: string;
}

const LARGEST_FILE = 1024 * 1024;

/** Read-only access to skills, their files and workflows, as the disk has them at each call. */
export class SkillAccess {
  private current: { loader: SkillLoader; setup: string } | undefined;

  constructor(private readonly place: ProjectOptions) {}

  async skills(names: readonly string[]): Promise<Skill[]> {
    const loaded = loadNearestOrEmpty(this.place);
    const setup = JSON.stringify([scopesOf(loaded), loaded.config.stats]);
    if (this.current?.setup !== setup) {
      void this.current?.loader.close();
      this.current = { loader: loaderFor(loaded), setup };
    }
    const { loader } = this.current;
    await loader.initialize();
    const skills = await Promise.all(names.map((name) => loader.loadSkill(name)));
    const gated = skills.find((skill) => !skill.available);
    if (gated) throw new SkillsError('skill_unavailable', `${gated.id} ${gated.unavailableReason}`);
    return skills;
  }

  filesOf(skill: Skill): string[] {
    return new Disk(dirname(skill.path))
      .filesBelow('')
      .filter((path) => path !== SKILL_FILE)
      .slice(0, 100);
  }

  /** A file inside a skill's folder, or among its category's shared references. Links are followed before the check. */
  async file(name: string, path: string): Promise<string> {
    const [skill] = (await this.skills([name])) as [Skill];
    const { lock, layout, disk } = loadNearestOrEmpty(this.place);
    const category = skill.scope === 'repo' ? lock.skills.get(name)?.category : undefined;
    const shared = category ? layout.roots.map((root) => disk.absolute(`${root.path}/${category}/references`)) : [];
    const real = path.includes('\0') ? '' : realPath(resolve(dirname(skill.path), path));
    if (
      !real ||
      ![realPath(dirname(skill.path)), ...shared].some((folder) => !leavesRoot(portablePath(folder, real)))
    ) {
      throw new SkillsError('path_unsafe', `${JSON.stringify(path)} is outside the folder of ${name}`);
    }
    const stats = statSync(real, { throwIfNoEntry: false });
    if (!stats?.isFile())
      throw new SkillsError(
        'file_unreadable',
        `${name} has no file ${JSON.stringify(path)}`,
        `it has: ${this.filesOf(skill).join(', ') || 'no other files'}.`,
      );
    const bytes = stats.size <= LARGEST_FILE ? readFileSync(real) : undefined;
    if (!bytes || isBinary(bytes)) throw new SkillsError('file_unreadable', `${path} is not text of at most 1 MiB`);
    return decode(bytes);
  }

  /** The installed workflows, each read from one of its copies. */
  workflows(): Workflow[] {
    const loaded = loadNearestOrEmpty(this.place);
    const ownerOf = ownersIn(loaded);
    const paths = [...loaded.lock.files.keys()].sort(
      (a, b) => Number(a.endsWith('.toml')) - Number(b.endsWith('.toml')),
    );
    const names = [...loaded.lock.skills].filter(([, skill]) => skill.workflow).map(([name]) => name);
    return names.flatMap((name) =>
      paths
        .filter((path) => ownerOf(path)?.name === name)
        .flatMap((path) => readWorkflow(name, path, loaded.disk))
        .slice(0, 1),
    );
  }

  workflow(name: string): Workflow {
    const all = this.workflows();
    const found = all.find((workflow) => workflow.name === name);
    if (found) return found;
    throw new SkillsError(
      'skill_not_found',
      `no workflow is called "${name}"`,
      `${didYouMean(
        name,
        all.map((workflow) => workflow.name),
      )}list_workflows names them all.`,
    );
  }

  async close(): Promise<void> {
    await this.current?.loader.close();
  }
}

function readWorkflow(name: string, path: string, disk: Disk): Workflow[] {
  const bytes = typeof disk.fileWithoutLinks(path) === 'string' ? undefined : disk.read(path);
  if (bytes && path.endsWith('.toml')) {
    const { description = '', prompt = '' } = parseToml(decode(bytes));
    return [{ name, description: String(description), text: String(prompt) }];
  }
  const parsed = bytes && resultOrError(() => parseSkill(bytes));
  return parsed && !(parsed instanceof SkillsError)
    ? [{ name, description: parsed.info.description, text: parsed.body }]
    : [];
}
