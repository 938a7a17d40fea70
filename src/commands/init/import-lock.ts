import * as z from 'zod/mini';
import { groupBy, type NonEmpty } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { parentOf } from '../../base/paths.js';
import { firstFew, parseJson } from '../../base/text.js';
import { toValidName } from '../../model/names.js';
import type { SourceEntry } from '../../sources/address-forms.js';
import { readSkillFiles } from '../../sources/read-skills.js';
import { originOf, parseSourceArgument, savedKeysOf } from '../shared/source-argument.js';
import { openOrigin, type SourceLookup } from '../shared/source-lookup.js';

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

/** What must stand before the other installer's `source` to make it an address of ours. */
function addressPrefix(source: string, sourceType: string | undefined): string {
  if (sourceType === 'node_modules') return './node_modules/';
  return sourceType === 'well-known' && !source.includes('://') ? 'https://' : '';
}

export function readForeignLock(disk: Disk): { skills: ForeignSkill[]; notices: Notice[] } {
  const bytes = disk.read(FOREIGN_LOCK);
  if (!bytes) return { skills: [], notices: [] };
  const lock = schema.safeParse(parseJson(decode(bytes))).data;
  if (!lock)
    return {
      skills: [],
      notices: [
        warning(
          'import_skipped',
          `${FOREIGN_LOCK} is not in a known format, and is not imported`,
          'add its sources with `skills add`.',
        ),
      ],
    };
  const skills = Object.entries(lock.skills).map(([name, { source, sourceType, sourceUrl, ref, skillPath }]) => ({
    name,
    from: sourceUrl ?? addressPrefix(source, sourceType) + source,
    ref,
    path: skillPath && parentOf(skillPath),
  }));
  return { skills, notices: [] };
}

interface Imported {
  readonly sources: readonly ImportedSource[];
  readonly notices: readonly Notice[];
}

async function importSource(wanted: NonEmpty<ForeignSkill>, lookup: SourceLookup): Promise<Imported> {
  const parsed = await parseSourceArgument(wanted[0].from, lookup);
  const entry = { ...savedKeysOf(parsed), ref: wanted[0].ref ?? parsed.ref };
  const { skills } = (await openOrigin(originOf(entry, lookup), 'newest', lookup)).contents;
  const skillFiles = await readSkillFiles(skills, lookup.access.blobs);

  const include: string[] = [];
  const rename: Record<string, string> = {};
  const notices: Notice[] = [];
  for (const { name, path } of wanted) {
    // The other installer names a skill by its front matter, and we name it by its folder.
    const found =
      skills.find((skill) => skill.path === path) ??
      skills.find(
        (skill) =>
          skill.name === name || toValidName(skillFiles.get(skill)?.info.declaredName ?? '') === toValidName(name),
      );
    if (!found) {
      notices.push(
        warning(
          'import_skipped',
          `${FOREIGN_LOCK}: ${entry.from} no longer has ${name}`,
          `\`skills add ${entry.from} --list\` shows what it has now.`,
        ),
      );
      continue;
    }
    include.push(found.name);
    if (found.name !== toValidName(name)) rename[found.name] = toValidName(name);
  }
  const source = { ...entry, include, rename: Object.keys(rename).length > 0 ? rename : undefined };
  if (include.length === 0) return { sources: [], notices };
  const message = `Imported ${firstFew(include)} of ${entry.from} from ${FOREIGN_LOCK}.`;
  return { sources: [source], notices: [...notices, { level: 'info', code: 'migrated', message }] };
}

/** Makes one entry of `sources` for each repository. A repository that cannot be read gives a warning. */
export async function importSources(skills: readonly ForeignSkill[], lookup: SourceLookup): Promise<Imported> {
  const groups = [...groupBy(skills, ({ from, ref }) => `${from} ${ref}`).values()];
  const imports = groups.map((group) =>
    importSource(group, lookup).catch((error: unknown): Imported => {
      if (!(error instanceof SkillsError)) throw error;
      const hint = `add it later with \`skills add ${group[0].from}\`.`;
      return { sources: [], notices: [warning('import_skipped', `${FOREIGN_LOCK}: ${error.message}`, hint)] };
    }),
  );
  const results = await Promise.all(imports);
  return { sources: results.flatMap(({ sources }) => sources), notices: results.flatMap(({ notices }) => notices) };
}
