import type { Memo } from '../../base/cache/memo.js';
import { groupBy, sum } from '../../base/collections.js';
import { type ErrorCode, resultOrError, SkillsError } from '../../base/errors.js';
import { hashContent } from '../../base/hash.js';
import { enforceLimit, LIMITS } from '../../base/limits.js';
import { joinPath, nameOf, parentOf } from '../../base/paths.js';
import { isBinary } from '../../base/text.js';
import { auditFile, type Finding } from '../../model/audit.js';
import { ALL_CORRECTIONS, type Corrections } from '../../model/corrections.js';
import type { Flaw } from '../../model/front-matter/flaws.js';
import { isNestedSkillFile, nestedSkillName } from '../../model/front-matter/repair.js';
import { isMarkdown, outwardLinks } from '../../model/links.js';
import { referencesIn } from '../../model/references/find.js';
import type { Reference } from '../../model/references/reference.js';
import { hasManualOnlyPolicy, POLICY_FILE } from '../../model/restrictions/manual-only.js';
import { flawsOf, parseSkill, SKILL_FILE, type SkillInfo } from '../../model/skill.js';
import {
  describeBrokenLink,
  requireNoBrokenLinks,
  requireSafePaths,
  requireSizeLimits,
} from '../../sources/bundle-check.js';
import type { Bundle } from '../../sources/contents.js';
import type { BlobLoader, TreeEntry } from '../../sources/tree.js';

export interface FileFacts {
  readonly path: string;
  readonly hash: string;
  /** Whether the file is text, and small enough to keep as a merge base. */
  readonly mergeable: boolean;
  /** The links that lead out of a Markdown file's bundle. If they are `unlisted`, the file must be read to find them. */
  readonly links?: readonly string[] | 'unlisted';
  /** Whatever in it may refer to something other than a file of its bundle. */
  readonly references?: readonly Reference[];
  /** The flaws of a nested skill's `SKILL.md`, if it has any. */
  readonly flaws?: readonly Flaw[];
}

/** What reading a bundle showed. It is remembered by content, so an unchanged skill is never read again. */
export interface Inspection {
  readonly files: readonly FileFacts[];
  readonly info?: SkillInfo;
  /** Whether only the user may start it, in either of the forms that say so. */
  readonly manualOnly?: boolean;
  readonly warnings: readonly string[];
  readonly findings: readonly Finding[];
  readonly failure?: { readonly code: ErrorCode; readonly message: string };
}

const MAX_LISTED_LINKS = 50;
const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

function failedInspection({ code, message }: SkillsError): Inspection {
  return { files: [], warnings: [], findings: [], failure: { code, message } };
}

function linksOf(path: string, bytes: Buffer): FileFacts['links'] {
  if (!isMarkdown(path)) return undefined;
  // A SKILL.md in UTF-16 shows its links only once it is repaired.
  if (nameOf(path) === SKILL_FILE && isBinary(bytes)) return 'unlisted';
  const links = outwardLinks(bytes, parentOf(path));
  return links.length > MAX_LISTED_LINKS ? 'unlisted' : links.length > 0 ? links : undefined;
}

function referencesOf(path: string, bytes: Buffer, { files }: Bundle): FileFacts['references'] {
  const isOwnFile = (target: string): boolean => files.has(joinPath(parentOf(path), target.replace(/^\.\//, '')));
  const references = referencesIn(path, bytes, isOwnFile);
  return references.length > 0 ? references : undefined;
}

/** A nested skill that cannot be read is only a warning, since to the skill around it, it is a file like any other. */
function nestedFlawsOf(path: string, bytes: Buffer, warnings: string[]): Flaw[] | undefined {
  const flaws = resultOrError(() => {
    enforceLimit('skillFile', bytes.length, 'it');
    const parsed = parseSkill(bytes);
    return flawsOf(parsed.info, nestedSkillName(parsed, path));
  });
  if (!(flaws instanceof SkillsError)) return flaws.length > 0 ? flaws : undefined;
  warnings.push(`${path} is installed as it is, and agents may refuse it as a skill: ${flaws.message}`);
  return undefined;
}

function inspectBundle(bundle: Bundle, blobs: BlobLoader): Inspection {
  const skillFile = bundle.files.get(SKILL_FILE);
  const parsed = skillFile?.kind === 'file' ? resultOrError(() => parseSkill(blobs.get(skillFile))) : undefined;
  if (parsed instanceof SkillsError) return failedInspection(parsed);
  const files: FileFacts[] = [];
  const warnings: string[] = [];
  const findings: Finding[] = [];
  bundle.files.forEach((entry, path) => {
    if (entry.kind === 'submodule') warnings.push(`${path} is a submodule, and is not installed`);
    if (entry.kind === 'link') warnings.push(`${describeBrokenLink(path)}, and is not installed`);
    if (entry.kind !== 'file') return;
    const bytes = blobs.get(entry);
    const flaws = isNestedSkillFile(path) ? nestedFlawsOf(path, bytes, warnings) : undefined;
    if (bytes.length < 1024 && bytes.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER)
      warnings.push(`${path} is a Git LFS pointer, not the file itself`);
    const mergeable = bytes.length <= LIMITS.skillFile.max && (path === SKILL_FILE || !isBinary(bytes));
    // A SKILL.md in another encoding is installed as UTF-8.
    const installedBytes = path === SKILL_FILE && parsed?.info.flaws.length ? Buffer.from(parsed.text) : bytes;
    const references = referencesOf(path, installedBytes, bundle);
    files.push({ path, hash: hashContent(bytes), mergeable, links: linksOf(path, bytes), references, flaws });
    findings.push(...auditFile(path, bytes, entry.executable));
  });
  const policy = bundle.files.get(POLICY_FILE);
  const manualOnly =
    parsed && (parsed.info.manualOnly || (policy?.kind === 'file' && hasManualOnlyPolicy(blobs.get(policy))));
  return { files, info: parsed?.info, manualOnly: manualOnly || undefined, warnings, findings };
}

function regularFiles(bundles: readonly Bundle[]): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (const { files } of bundles) for (const entry of files.values()) if (entry.kind === 'file') entries.push(entry);
  return entries;
}

/** A key that is equal for bundles with equal content. */
function contentKey({ files }: Bundle): string {
  const parts: string[] = [];
  files.forEach(({ id, executable }, path) => {
    parts.push(path, id, executable ? 'x' : '');
  });
  return parts.join('\0');
}

/** Checks and reads bundles. `extraEntries` are other entries to fetch and load in the same batch. */
export async function inspectBundles(
  bundles: readonly Bundle[],
  extraEntries: readonly TreeEntry[],
  blobs: BlobLoader,
  cache: Memo<Inspection>,
  corrections: Corrections = ALL_CORRECTIONS,
): Promise<Map<Bundle, Inspection>> {
  const results = new Map<Bundle, Inspection>();
  const passes =
    (check: (bundle: Bundle) => void) =>
    (bundle: Bundle): boolean => {
      const result = resultOrError(() => check(bundle));
      if (result instanceof SkillsError) results.set(bundle, failedInspection(result));
      return !(result instanceof SkillsError);
    };

  const tolerated = corrections.has('repairs') ? bundles : bundles.filter(passes(requireNoBrokenLinks));
  const withSafePaths = tolerated.filter(passes(requireSafePaths));
  await blobs.measure(regularFiles(withSafePaths).concat(extraEntries));
  const withinLimits = withSafePaths.filter(passes(requireSizeLimits));
  for (const entries of groupBy(regularFiles(withinLimits), (entry) => entry.store).values())
    enforceLimit(
      'sourceBytes',
      sum(entries, (entry) => entry.size ?? 0),
      'the selection',
      'source_refused',
    );

  const keyed = withinLimits.map((bundle) => ({ bundle, key: contentKey(bundle) }));
  const unread = keyed.filter(({ key }) => !cache.has(key)).map(({ bundle }) => bundle);
  await blobs.load(
    regularFiles(unread).concat(extraEntries.filter((entry) => (entry.size ?? 0) <= LIMITS.settings.max)),
  );
  for (const { bundle, key } of keyed)
    results.set(
      bundle,
      cache.get(key, () => inspectBundle(bundle, blobs)),
    );
  return results;
}
