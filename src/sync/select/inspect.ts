import type { Memo } from '../../base/cache.js';
import { groupBy, sum } from '../../base/collections.js';
import { type ErrorCode, resultOrError, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { enforceLimit, LIMITS } from '../../base/limits.js';
import { parentOf } from '../../base/paths.js';
import { isBinary } from '../../base/text.js';
import { auditFile, type Finding } from '../../model/audit.js';
import { isMarkdown, outwardLinks } from '../../model/links.js';
import { parseSkill, SKILL_FILE, type SkillInfo } from '../../model/skill.js';
import { checkPaths, checkSizes } from '../../sources/bundle-check.js';
import type { Bundle } from '../../sources/discover.js';
import type { Blobs, TreeEntry } from '../../sources/tree.js';

export interface FileFacts {
  readonly path: string;
  readonly hash: string;
  /** Text that is small enough to keep as a merge base. */
  readonly mergeable: boolean;
  /** For Markdown, its links to outside its bundle, if any. Where they are `unlisted`, only the text tells. */
  readonly links?: readonly string[] | 'unlisted';
}

/** What reading a bundle showed. It is remembered by content, so an unchanged skill is never read again. */
export interface Inspection {
  readonly files: readonly FileFacts[];
  readonly info?: SkillInfo;
  readonly warnings: readonly string[];
  readonly findings: readonly Finding[];
  readonly failure?: { readonly code: ErrorCode; readonly message: string };
}

const MOST_LINKS = 50;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

function failed({ code, message }: SkillsError): Inspection {
  return { files: [], warnings: [], findings: [], failure: { code, message } };
}

function linksOf(path: string, bytes: Buffer): FileFacts['links'] {
  if (!isMarkdown(path)) return undefined;
  // A SKILL.md in UTF-16 shows its links only once it is repaired.
  if (path === SKILL_FILE && isBinary(bytes)) return 'unlisted';
  const links = outwardLinks(bytes, parentOf(path));
  return links.length > MOST_LINKS ? 'unlisted' : links.length > 0 ? links : undefined;
}

function read(bundle: Bundle, blobs: Blobs): Inspection {
  const manifest = bundle.files.get(SKILL_FILE);
  const parsed = manifest?.kind === 'file' ? resultOrError(() => parseSkill(blobs.get(manifest))) : undefined;
  if (parsed instanceof SkillsError) return failed(parsed);
  const files: FileFacts[] = [];
  const warnings: string[] = [];
  const findings: Finding[] = [];
  bundle.files.forEach((entry, path) => {
    if (entry.kind === 'submodule') warnings.push(`${path} is a submodule, and is not installed`);
    if (entry.kind !== 'file') return;
    const bytes = blobs.get(entry);
    if (bytes.length < 1024 && bytes.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER)
      warnings.push(`${path} is a Git LFS pointer, not the file itself`);
    const mergeable = bytes.length <= LIMITS.skillFile.max && (path === SKILL_FILE || !isBinary(bytes));
    files.push({ path, hash: hashContent(bytes), mergeable, links: linksOf(path, bytes) });
    findings.push(...auditFile(path, bytes, entry.executable));
  });
  return { files, info: parsed?.info, warnings, findings };
}

function realFiles(bundles: readonly Bundle[]): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (const { files } of bundles) for (const entry of files.values()) if (entry.kind === 'file') entries.push(entry);
  return entries;
}

/** Equal for equal content. */
function contentKey({ files }: Bundle): string {
  const parts: string[] = [];
  files.forEach(({ id, executable }, path) => {
    parts.push(path, id, executable ? 'x' : '');
  });
  return parts.join('\0');
}

/** Checks and reads bundles. `alongside` are other entries to fetch and load in the same batch. */
export async function inspectBundles(
  bundles: readonly Bundle[],
  alongside: readonly TreeEntry[],
  blobs: Blobs,
  memo: Memo<Inspection>,
): Promise<Map<Bundle, Inspection>> {
  const results = new Map<Bundle, Inspection>();
  const passes =
    (check: (bundle: Bundle) => void) =>
    (bundle: Bundle): boolean => {
      const result = resultOrError(() => check(bundle));
      if (result instanceof SkillsError) results.set(bundle, failed(result));
      return !(result instanceof SkillsError);
    };

  const safe = bundles.filter(passes(checkPaths));
  await blobs.measure(realFiles(safe).concat(alongside));
  const sound = safe.filter(passes(checkSizes));
  for (const entries of groupBy(realFiles(sound), (entry) => entry.store).values())
    enforceLimit(
      'sourceBytes',
      sum(entries, (entry) => entry.size ?? 0),
      'the selection',
      'source_refused',
    );

  const keyed = sound.map((bundle) => ({ bundle, key: contentKey(bundle) }));
  const unread = keyed.filter(({ key }) => !memo.has(key)).map(({ bundle }) => bundle);
  await blobs.load(realFiles(unread).concat(alongside.filter((entry) => (entry.size ?? 0) <= LIMITS.settings.max)));
  for (const { bundle, key } of keyed)
    results.set(
      bundle,
      memo.get(key, () => read(bundle, blobs)),
    );
  return results;
}
