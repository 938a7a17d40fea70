import * as z from 'zod/mini';
import { groupBy } from '../../base/collections.js';
import { decode } from '../../base/encoding.js';
import { SkillsError, warning } from '../../base/errors.js';
import { parentOf } from '../../base/paths.js';
import { parseJson } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import { resolveOne } from '../../sync/resolve/resolve.js';
import type { Session } from '../../sync/session.js';
import { readManifests } from '../list-available.js';
import { originOf, readPasted, type SourceEntry } from '../source-argument.js';

/** The lock of the installer that npm calls `skills`. */
export const FOREIGN_LOCK = 'skills-lock.json';

const text = z.optional(z.string());
const schema = z.object({
  skills: z.record(
    z.string(),
    z.object({ source: z.string(), sourceType: text, sourceUrl: text, ref: text, skillPath: text }),
  ),
});

export interface ForeignSkill {
  readonly name: string;
  readonly from: string;
  readonly ref: string | undefined;
  readonly path: string | undefined;
}

export interface ImportedSource extends SourceEntry {
  readonly include: readonly string[];
  readonly rename?: Readonly<Record<string, string>>;
}

export function readForeignLock({ disk, notices }: Session): ForeignSkill[] {
  const bytes = disk.read(FOREIGN_LOCK);
  const lock = bytes && schema.safeParse(parseJson(decode(bytes))).data;
  if (bytes && !lock)
    notices.push(warning('import_skipped', `${FOREIGN_LOCK} is not in a known format, and is not imported`));
  return Object.entries(lock?.skills ?? {}).map(([name, { source, sourceType, sourceUrl, ref, skillPath }]) => {
    const prefix = { node_modules: './node_modules/', 'well-known': source.includes('://') ? '' : 'https://' }[
      sourceType ?? ''
    ];
    return { name, from: sourceUrl ?? (prefix ?? '') + source, ref, path: skillPath && parentOf(skillPath) };
  });
}

async function importSource(
  wanted: readonly [ForeignSkill, ...ForeignSkill[]],
  session: Session,
): Promise<ImportedSource[]> {
  const pasted = await readPasted(wanted[0].from, session);
  const entry = { ...pasted, ref: wanted[0].ref ?? pasted.ref };
  const origin = originOf(entry, session);
  const { skills } = (await resolveOne(session, origin, 'newest')).contents;
  const manifests = await readManifests(skills, session);
  // That installer names a skill by its front matter, and we by its folder.
  const pairs = wanted.flatMap(({ name, path }) => {
    const found =
      skills.find((skill) => skill.path === path) ??
      skills.find(
        (skill) =>
          skill.name === name || toValidName(manifests.get(skill)?.info.declaredName ?? '') === toValidName(name),
      );
    if (!found) session.notices.push(warning('import_skipped', `${FOREIGN_LOCK}: ${entry.from} no longer has ${name}`));
    return found ? [[found.name, toValidName(name)] as const] : [];
  });
  const renamed = pairs.filter(([ours, theirs]) => ours !== theirs);
  return pairs.length > 0
    ? [
        {
          ...entry,
          include: pairs.map(([name]) => name),
          rename: renamed.length > 0 ? Object.fromEntries(renamed) : undefined,
        },
      ]
    : [];
}

/** One entry of `sources` for each repository. One that cannot be read is a warning. */
export async function importSources(skills: readonly ForeignSkill[], session: Session): Promise<ImportedSource[]> {
  const groups = [...groupBy(skills, ({ from, ref }) => `${from} ${ref}`).values()];
  const imported = groups.map((group) =>
    importSource(group, session).catch((error: unknown) => {
      if (!(error instanceof SkillsError)) throw error;
      session.notices.push(
        warning(
          'import_skipped',
          `${FOREIGN_LOCK}: ${error.message}`,
          `add it later with \`skills add ${group[0].from}\`.`,
        ),
      );
      return [];
    }),
  );
  return (await Promise.all(imported)).flat();
}
