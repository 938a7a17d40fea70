import { Disk } from '../../base/disk.js';
import { hashContent } from '../../base/hash.js';
import type { Probe } from '../../base/probe.js';
import { buildCatalog } from '../../indexes/catalog.js';
import { editedFirstBy } from '../../installed/copies.js';
import { type ParsedSkill, parseSkill } from '../../model/skill.js';
import { readIfReadable, readSkillHeader, SCRATCH_BYTES } from '../../scopes/read.js';
import type { MatchableSkill } from '../types.js';
import { createMatchIndex, type SkillContent } from './create.js';
import type { IndexedCopy, IndexWithOrigins, SkillOrigin } from './stored.js';

type HashedCopy = IndexedCopy & { readonly hash: string };

interface EditedSkill extends SkillOrigin {
  readonly parsed: ParsedSkill;
}

/** Reads a skill's copies again. It gives `undefined` if the edit may have changed which skills the index holds, or where. */
async function readEdit({ found, copies }: SkillOrigin, scratch: Buffer): Promise<EditedSkill | undefined> {
  const current: HashedCopy[] = [];
  for (const copy of copies) {
    const { hash, applicability } = await readSkillHeader(copy.target, scratch);
    if (!applicability) return undefined;
    current.push({ ...copy, hash });
  }
  const { target, folder, hash } = editedFirstBy(current, ({ written }) => written)[0] as HashedCopy;
  const bytes = readIfReadable(target);
  if (!bytes || hashContent(bytes) !== hash) return undefined;
  const parsed = parseSkill(bytes);
  const { info } = parsed;
  if (info.manualOnly || info.category !== found.info.category) return undefined;
  return { found: { ...found, info, folders: [folder] }, hash, copies, parsed };
}

/**
 * Updates an index for edits to these files, and gives it with their new probes. It gives `undefined` if one of the
 * files is not a copy of an indexed skill, or if an edit reaches further than its skill's entry.
 */
export async function takeEdits(
  { index, origins }: IndexWithOrigins,
  paths: readonly string[],
): Promise<(IndexWithOrigins & { probes: Probe[] }) | undefined> {
  const changed = new Set(paths);
  const affected = origins.skills.filter(({ copies }) => copies.some(({ target }) => changed.has(target)));
  const targets = new Set(affected.flatMap(({ copies }) => copies.map(({ target }) => target)));
  if (!paths.every((path) => targets.has(path))) return undefined;

  const disk = new Disk(index.root);
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  const edits = new Map<string, EditedSkill>();
  try {
    // Recording each file before it is parsed means that a change in between makes the result stale, and never wrong.
    for (const path of paths) disk.file(path);
    for (const origin of affected) {
      const edit = await readEdit(origin, scratch);
      if (!edit) return undefined;
      edits.set(origin.found.name, edit);
    }
  } catch {
    // A file has gone or cannot be read any more, so another copy or another scope may now speak for its skill.
    return undefined;
  }

  const skills = origins.skills.map((origin): SkillOrigin => {
    const { found, hash, copies } = edits.get(origin.found.name) ?? origin;
    return { found, hash, copies };
  });
  const positions = new Map(index.skills.map(({ name }, position) => [name, position]));
  const contentOf = (name: string): SkillContent => {
    const position = positions.get(name) as number;
    const { scope } = index.skills[position] as MatchableSkill;
    const parsed = edits.get(name)?.parsed;
    return parsed ? { scope, frontmatter: parsed.frontMatter.data, markdown: parsed.body } : { scope, position };
  };
  const catalog = buildCatalog(
    skills.map(({ found }) => found),
    new Map(origins.routings),
  );
  return {
    index: { ...index, ...createMatchIndex(index.root, catalog, contentOf, index) },
    origins: { ...origins, skills },
    probes: disk.probes(),
  };
}
