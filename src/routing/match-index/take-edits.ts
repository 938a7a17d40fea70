import { readFileSync } from 'node:fs';
import { Disk } from '../../base/disk.js';
import type { Probe } from '../../base/probe.js';
import { buildCatalog } from '../../indexes/catalog.js';
import { editedFirstBy } from '../../installed/copies.js';
import { type ParsedSkill, parseSkill } from '../../model/skill.js';
import { readSkillHeader, SCRATCH_BYTES } from '../../scopes/read.js';
import type { MatchableSkill, MatchIndex } from '../types.js';
import { createMatchIndex, type SkillContent } from './create.js';
import type { EditedOrigins, IndexedCopy, IndexWithOrigins, SkillOrigin } from './stored.js';

type HashedCopy = IndexedCopy & { readonly hash: string };

interface Edit {
  readonly origin: SkillOrigin;
  readonly parsed: ParsedSkill;
}

/** Reads a skill's copies again. It gives `undefined` if the edit may have changed which skills the index holds, or where. */
async function readEdit({ found, copies }: SkillOrigin, scratch: Buffer): Promise<Edit | undefined> {
  const current: HashedCopy[] = [];
  for (const copy of copies) {
    const { hash, applicability } = await readSkillHeader(copy.target, scratch);
    if (!applicability) return undefined;
    current.push({ ...copy, hash });
  }
  const { target, folder, hash } = editedFirstBy(current, ({ written }) => written)[0] as HashedCopy;
  const parsed = parseSkill(readFileSync(target));
  const { info } = parsed;
  if (info.manualOnly || info.category !== found.info.category) return undefined;
  return { origin: { found: { ...found, info, folders: [folder] }, hash, copies }, parsed };
}

/** Reads the skills that have these files among their copies, by their positions in the index. */
async function readEdits(
  paths: readonly string[],
  skills: readonly SkillOrigin[],
  disk: Disk,
): Promise<Map<number, Edit> | undefined> {
  const changed = new Set(paths);
  const affected = [...skills.entries()].filter(([, { copies }]) => copies.some(({ target }) => changed.has(target)));
  const targets = new Set(affected.flatMap(([, { copies }]) => copies.map(({ target }) => target)));
  if (!paths.every((path) => targets.has(path))) return undefined;

  // Recording each file before it is parsed means that a change in between makes the result stale, and never wrong.
  for (const path of paths) disk.file(path);
  const scratch = Buffer.allocUnsafe(SCRATCH_BYTES);
  const edits = new Map<number, Edit>();
  for (const [position, origin] of affected) {
    const edit = await readEdit(origin, scratch);
    if (!edit) return undefined;
    edits.set(position, edit);
  }
  return edits;
}

/**
 * Updates an index for edits to these files, and gives it with the origins and the probes that are new. It gives
 * `undefined` if one of the files is not a copy of an indexed skill, or if an edit reaches further than its skill's entry.
 */
export async function takeEdits(
  { index, origins }: IndexWithOrigins,
  paths: readonly string[],
): Promise<{ index: MatchIndex; origins: EditedOrigins; probes: Probe[] } | undefined> {
  const disk = new Disk(index.root);
  // If a file is gone or unreadable, another copy or another scope may now provide its skill, so the index is rebuilt.
  const edits = await readEdits(paths, origins.skills, disk).catch(() => undefined);
  if (!edits) return undefined;

  const found = origins.skills.map((origin, position) => (edits.get(position)?.origin ?? origin).found);
  // The skills keep their names, and so their order.
  const contentOf = (_name: string, position: number): SkillContent => {
    const { scope } = index.skills[position] as MatchableSkill;
    const parsed = edits.get(position)?.parsed;
    return parsed ? { scope, frontmatter: parsed.frontMatter.data, markdown: parsed.body } : { scope, position };
  };
  const catalog = buildCatalog(found, new Map(origins.routings));
  return {
    index: { ...index, ...createMatchIndex(index.root, catalog, contentOf, index) },
    origins: Object.fromEntries(Array.from(edits, ([position, { origin }]) => [position, origin])),
    probes: disk.probes(),
  };
}
