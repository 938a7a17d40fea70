import type { Layout } from '../../../agents/layout.js';
import { withPlaceholderNote } from '../../../agents/placeholder-note.js';
import { SETTINGS_FORMATS } from '../../../agents/settings/formats.js';
import { modelIn } from '../../../agents/settings/translate.js';
import { type SettingsDialect, SHARED_FOLDER } from '../../../agents/table.js';
import { resultOrError, SkillsError } from '../../../base/errors.js';
import { hashContent } from '../../../base/hash.js';
import { isWithin, joinPath, parentOf, pathBelow } from '../../../base/paths.js';
import { isNestedSkillFile } from '../../../model/front-matter/repair.js';
import { editFrontMatter } from '../../../model/restrictions/edit-front-matter.js';
import { lettersOf } from '../../../model/restrictions/keys.js';
import {
  isManualOnlyKey,
  MANUAL_ONLY_KEY,
  NEW_POLICY_FILE,
  POLICY_FILE,
  withManualOnlyPolicy,
} from '../../../model/restrictions/manual-only.js';
import { parseSkill, SKILL_FILE } from '../../../model/skill.js';
import type { Artifact } from '../../../sources/artifacts.js';
import type { Draft } from '../drafts.js';
import type { RenderContext } from '../files.js';
import { copyFolderOf, type Placement } from '../place.js';
import { settingsOf } from './agent-files.js';

// A copy in a skills folder gets the form of manual-only that its author did not write, if any chosen agent may read
// that form. All copies get the same, so that they stay equal.

function needsKey({ agents }: Layout): boolean {
  return agents.some(({ manualOnly }) => manualOnly !== 'policy-file');
}

/** Codex reads `.agents/skills` whether or not it was chosen. */
function needsPolicy({ agents, roots }: Layout): boolean {
  return (
    agents.some(({ manualOnly }) => manualOnly === 'policy-file') || roots.some(({ path }) => path === SHARED_FOLDER)
  );
}

export function isPrompt({ kind }: Pick<Placement, 'kind'>): boolean {
  return kind === 'workflow' || kind === 'subagent';
}

/** Whether another of the artifact's files has the policy file's place, if only where letter case does not count. */
export function blocksPolicyFile({ files }: Artifact, policyFile = POLICY_FILE): boolean {
  const place = policyFile.toLowerCase();
  const isInTheWay = (path: string): boolean =>
    isWithin(path.toLowerCase(), place) || isWithin(place, path.toLowerCase());
  return files.get(policyFile)?.kind !== 'file' && [...files.keys()].some(isInTheWay);
}

/** The settings that some agent also reads in the front matter of an artifact's copies. */
function skillDialectOf({ folders }: Placement, { roots }: Layout): SettingsDialect | undefined {
  const readers = roots.filter(({ path }) => folders.includes(path)).flatMap(({ agents }) => agents);
  return readers.find(({ skillDialect }) => skillDialect)?.skillDialect;
}

/** A workflow or a sub-agent also loses the keys that widen rights, and a model that would break it as a skill. */
function restrictSkillFile(bytes: Buffer, placement: Placement, layout: Layout): Buffer {
  const parsed = parseSkill(bytes);
  const { data } = parsed.frontMatter;
  const removed: string[] = [];
  const added: Record<string, unknown> = {};
  if (placement.manualOnly && needsKey(layout) && data[MANUAL_ONLY_KEY] !== true) {
    removed.push(...Object.keys(data).filter(isManualOnlyKey));
    added[MANUAL_ONLY_KEY] = true;
  }
  if (isPrompt(placement)) {
    const settings = settingsOf(parsed, placement.manualOnly);
    removed.push(...settings.wideningKeys);
    const dialect = skillDialectOf(placement, layout);
    const model = dialect && modelIn(SETTINGS_FORMATS[dialect], settings);
    if (dialect && model !== data.model) {
      removed.push(...Object.keys(data).filter((key) => lettersOf(key) === 'model'));
      if (model) added.model = model;
    }
  }
  return removed.length + Object.keys(added).length > 0 ? editFrontMatter(parsed, removed, added) : bytes;
}

/** An agent that reads a command's settings in a skill also fills in its placeholders, and would garble a note. */
function explainPlaceholders(bytes: Buffer, placement: Placement, layout: Layout): Buffer {
  if (placement.kind !== 'workflow' || skillDialectOf(placement, layout)) return bytes;
  const parsed = parseSkill(bytes);
  const body = withPlaceholderNote(parsed.body, settingsOf(parsed, placement.manualOnly), {});
  return body === parsed.body ? bytes : Buffer.from(parsed.text.slice(0, parsed.frontMatter.bodyStart) + body);
}

/** A nested skill that cannot be read stays as it is. Inspecting the skill has reported it. */
function restrictNestedSkillFile(bytes: Buffer, placement: Placement, layout: Layout): Buffer {
  const restricted = resultOrError(() => restrictSkillFile(bytes, { ...placement, kind: 'skill' }, layout));
  return restricted instanceof SkillsError ? bytes : restricted;
}

/** The `SKILL.md` files inside an artifact's folder, which agents that search subfolders list as skills of their own. */
function nestedSkillFilesOf({ files }: Artifact): string[] {
  return [...files].flatMap(([path, { kind }]) => (kind === 'file' && isNestedSkillFile(path) ? path : []));
}

/** The paths of the policy files of a manual-only artifact and of the skills nested in it, where they are needed. */
export function policyFilesOf(artifact: Artifact, { manualOnly }: Placement, layout: Layout): string[] {
  if (!manualOnly || !needsPolicy(layout)) return [];
  return ['', ...nestedSkillFilesOf(artifact).map(parentOf)].map((folder) => joinPath(folder, POLICY_FILE));
}

type Restrict = (bytes: Buffer) => Buffer;

/** How each file that carries restrictions is changed, by its path in the artifact. */
function restrictionsByFile(artifact: Artifact, placement: Placement, layout: Layout): Map<string, Restrict> {
  const byFile = new Map<string, Restrict>();
  byFile.set(SKILL_FILE, (bytes) =>
    explainPlaceholders(restrictSkillFile(bytes, placement, layout), placement, layout),
  );
  for (const path of placement.manualOnly ? nestedSkillFilesOf(artifact) : [])
    byFile.set(path, (bytes) => restrictNestedSkillFile(bytes, placement, layout));
  for (const path of policyFilesOf(artifact, placement, layout)) byFile.set(path, withManualOnlyPolicy);
  return byFile;
}

/** Applies the author's restrictions to the drafts of an artifact's copies, and adds the policy files that it lacks. */
export function restrictDrafts(
  drafts: Draft[],
  artifact: Artifact,
  placement: Placement,
  { corrections, layout }: RenderContext,
): Draft[] {
  if (!corrections.has('restrictions') || !(placement.manualOnly || isPrompt(placement))) return drafts;
  const copies = placement.folders.map((folder) => copyFolderOf(placement, folder));
  const byFile = restrictionsByFile(artifact, placement, layout);
  const restricted = drafts.map((draft): Draft => {
    const { path, executable, mergeable } = draft;
    const copy = copies.find((folder) => isWithin(folder, path));
    const innerPath = copy === undefined ? '' : pathBelow(copy, path);
    const restrict = byFile.get(innerPath);
    const entry = artifact.files.get(innerPath);
    if (!restrict || !entry) return draft;
    const rewrite = (source: Buffer): Buffer => restrict('rewrite' in draft ? draft.rewrite(source) : source);
    return { path, executable, mergeable, entry, rewrite };
  });
  const lacking = policyFilesOf(artifact, placement, layout).filter(
    (path) => !artifact.files.has(path) && !blocksPolicyFile(artifact, path),
  );
  const newFile = { content: NEW_POLICY_FILE, hash: hashContent(NEW_POLICY_FILE), executable: false, mergeable: true };
  return [...restricted, ...copies.flatMap((copy) => lacking.map((path) => ({ ...newFile, path: `${copy}/${path}` })))];
}
