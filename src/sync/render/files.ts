import type { Layout } from '../../agents/layout.js';
import { promptFile } from '../../agents/prompt-files.js';
import { joinPath } from '../../base/paths.js';
import { shorten } from '../../base/text.js';
import type { Corrections } from '../../model/corrections.js';
import { parseSkillForRendering } from '../../model/front-matter/repair.js';
import { MAX_DESCRIPTION_LENGTH, parseSkill, SKILL_FILE } from '../../model/skill.js';
import type { Followed } from '../select/references/follow.js';
import { type AgentFile, copyFolderOf, type Placement } from './place.js';
import { type LinkContext, type LinkTargets, relinkMarkdown } from './relink.js';
import { type RepointContext, repointReferences } from './repoint.js';
import { adaptPrompt, settingsOf } from './restrictions/agent-files.js';

/** What rendering a file needs to know about its source and the project. */
export interface RenderContext {
  readonly targets: LinkTargets;
  /** The folder of the source that `<SKILLS>` stands for. */
  readonly skillsFolder: string;
  readonly layout: Layout;
  readonly corrections: Corrections;
  /** What the references of the artifact need, if they need anything. */
  readonly followed?: Followed;
}

function linkContext(
  { isSingleFile, sourcePath }: Placement,
  innerPath: string,
  place: Pick<LinkContext, 'to' | 'nearestFolder' | 'movesWith'>,
  { targets, skillsFolder, layout }: RenderContext,
): LinkContext {
  const from = isSingleFile ? sourcePath : joinPath(sourcePath, innerPath);
  return { ...place, from, targets, skillsFolder, primary: layout.primary, rootPrefix: layout.global ? '~/' : '' };
}

/** How the links of one file are rewritten in the copy of an artifact that goes into `skillsFolder`. */
export function linksInCopy(
  placement: Placement,
  skillsFolder: string,
  innerPath: string,
  context: RenderContext,
): LinkContext {
  const { deferredFolder, primary } = context.layout;
  const place = {
    to: `${copyFolderOf(placement, skillsFolder)}/${innerPath}`,
    nearestFolder: skillsFolder === deferredFolder ? primary : skillsFolder,
    // A single file leaves its folder behind, so any of its links may have to change.
    movesWith: placement.isSingleFile ? undefined : placement.sourcePath,
  };
  return linkContext(placement, innerPath, place, context);
}

/**
 * The skills folders that get the files copied into an artifact. If the artifact has none, the deferred folder does.
 */
export function foldersForCopies({ folders }: Placement, { deferredFolder }: Layout): readonly string[] {
  return folders.length > 0 ? folders : [deferredFolder];
}

/** How the references of one file are pointed at installed files, if it has any that need it. */
export function referencesInFile(
  placement: Placement,
  innerPath: string,
  links: LinkContext,
  { followed, layout }: RenderContext,
): RepointContext | undefined {
  const references = followed?.targets.get(innerPath);
  if (!references) return undefined;
  const isAgentFile = placement.agentFiles.some(({ path }) => path === links.to);
  const isListedSkill = innerPath === SKILL_FILE && !isAgentFile && !placement.folders.includes(layout.deferredFolder);
  return {
    ...links,
    references,
    renamedParts: followed?.renamedParts,
    copyFolders: foldersForCopies(placement, layout).map((folder) => copyFolderOf(placement, folder)),
    isAgentFile,
    keepsSkillVariable: isListedSkill && !placement.isSingleFile && layout.agents.every(({ id }) => id === 'claude'),
  };
}

/** Renders an artifact's `SKILL.md` as one agent's workflow or sub-agent file. */
export function renderAgentFile(
  source: Buffer,
  placement: Placement,
  { path, format }: AgentFile,
  context: RenderContext,
): Buffer {
  const place = { to: path, nearestFolder: format.folder, movesWith: undefined };
  const links = { ...linkContext(placement, SKILL_FILE, place, context), linksFromHome: context.layout.global };
  const references = referencesInFile(placement, SKILL_FILE, links, context);
  // References also occur in the front matter, so they are repointed before it is read. That relinks the body too.
  const repointed = references ? repointReferences(Buffer.from(parseSkill(source).text), references) : source;
  const parsed = parseSkillForRendering(repointed, context.corrections);
  const { info, body } = parsed;
  const relinked = references ? body : relinkMarkdown(Buffer.from(body), links);
  const description = shorten(info.description, MAX_DESCRIPTION_LENGTH);
  const prompt = { name: placement.name, description, body: relinked.toString() };
  const settings = settingsOf(parsed, placement.manualOnly);
  return Buffer.from(promptFile(format, adaptPrompt(prompt, settings, format, context.corrections)));
}
