import { posix } from 'node:path';
import { isWithin } from '../../base/paths.js';
import { SKILLS_PLACEHOLDER } from '../../model/links.js';
import { findReferences } from '../../model/references/find.js';
import { CALL_SIGIL } from '../../model/references/find-calls.js';
import { type FoundReference, keyOfReference, type Syntax } from '../../model/references/reference.js';
import type { RenamedParts } from '../../model/references/renamed.js';
import { SCRIPT_FOLDER, setsPluginRoot, withScriptFolderNoted } from '../../model/references/scripts.js';
import { endsInside, lineBefore, losslessEncodingOf, syntaxOf } from '../../model/references/text.js';
import type { Target } from '../select/references/follow.js';
import { installedPathOf, type LinkContext, linkTo, relink } from './relink.js';

export interface RepointContext extends LinkContext {
  /** The targets of the file's references, by `keyOfReference`. */
  readonly references: ReadonlyMap<string, Target>;
  readonly renamedParts: RenamedParts | undefined;
  /** The folders that hold the files which were copied into the file's artifact. */
  readonly copyFolders: readonly string[];
  /** Whether the file is a workflow or a sub-agent. An agent gets such a text without being told where it lies. */
  readonly isAgentFile: boolean;
  /** Whether only Claude Code reads the file, and as a skill, so that it fills in `${CLAUDE_SKILL_DIR}` itself. */
  readonly keepsSkillVariable: boolean;
}

type PathTarget = Exclude<Target, { kind: 'name' }>;

const PROJECT_PREFIX = /^(?:\.|\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR\})\//;
const HOME_PREFIX = /^(?:~|\$HOME|\$\{HOME\})\//;

/** Where a target is in the project. Of several copies, the one in the preferred skills folder is taken. */
function projectPathOf(target: PathTarget, prefer: string, context: RepointContext): string | undefined {
  const { copyFolders, primary, targets } = context;
  const folder = [prefer, primary, ''].flatMap((root) => copyFolders.filter((copy) => isWithin(root, copy)))[0];
  const path =
    target.kind === 'copy'
      ? folder && `${folder}/${target.path}`
      : installedPathOf(target.path, targets, prefer, primary);
  return path?.slice(0, path.length - (target.omitted?.length ?? 0));
}

/** A shell expands `~` only at the start of a word, and never inside quotes. */
function homePrefix({ written }: FoundReference, line: string): string {
  if (written.includes('process.env')) return `\${process.env.HOME}/`;
  const needsVariable = /^"|^\$env:/.test(written) || endsInside('"', line) || line.endsWith('=');
  return HOME_PREFIX.exec(written)?.[0] ?? (needsVariable ? '$HOME/' : '~/');
}

/** Writes a target as a path from the project's root, or from the home folder in a user-wide install. */
function fromRoot(
  reference: FoundReference,
  target: PathTarget,
  line: string,
  context: RepointContext,
): string | undefined {
  const path = projectPathOf(target, context.primary, context);
  if (path === undefined) return undefined;
  return context.rootPrefix
    ? homePrefix(reference, line) + path
    : (PROJECT_PREFIX.exec(reference.written)?.[0] ?? '') + path;
}

function fromFile(target: PathTarget, context: RepointContext): string | undefined {
  const path = projectPathOf(target, context.nearestFolder, context);
  return path && linkTo(path, context);
}

/** Whether a reference leads to a copy of its target just as it is written. */
function worksAsWritten({ form, written, path }: FoundReference, target: PathTarget, context: RepointContext): boolean {
  const normalized = (text: string): string => posix.normalize(text).replace(/\/$/, '');
  if (form === 'relative') return normalized(path) === fromFile(target, context);
  if (form === 'skill-root')
    return (
      context.keepsSkillVariable &&
      /^"?\$\{CLAUDE_SKILL_DIR\}/.test(written) &&
      !path.includes('..') &&
      target.kind === 'installed'
    );
  const prefix = context.rootPrefix ? HOME_PREFIX : PROJECT_PREFIX;
  const projectPath = normalized(written.replace(prefix, ''));
  const startsRight = !context.rootPrefix || prefix.test(written);
  return startsRight && projectPath === projectPathOf(target, projectPath.replace(/(?<=\/skills)\/.*/, ''), context);
}

function newPathOf(
  reference: FoundReference,
  target: PathTarget,
  line: string,
  syntax: Syntax,
  context: RepointContext,
): string | undefined {
  const { form, written, standing } = reference;
  if (standing === 'link') {
    const path = fromFile(target, context);
    return line.endsWith('<') ? path : path?.replaceAll(' ', '%20');
  }
  if (form === 'relative' && !context.isAgentFile && !written.startsWith(SKILLS_PLACEHOLDER))
    return fromFile(target, context)?.replace(/^(?!\.\.?(\/|$))/, './');
  // A script may be started from any folder, so a shell script finds its files from its own place.
  if (syntax === 'shell' && !endsInside("'", line)) {
    const path = fromFile(target, context);
    return path && `${SCRIPT_FOLDER}/${path}`;
  }
  return fromRoot(reference, target, line, context);
}

function replacementOf(
  reference: FoundReference,
  text: string,
  syntax: Syntax,
  context: RepointContext,
): string | undefined {
  const { form, written, offset } = reference;
  const target = context.references.get(keyOfReference(reference));
  if (target?.kind === 'name') return (CALL_SIGIL.exec(written)?.[0] ?? '') + target.name;
  let path: string | undefined;
  if (!target) path = form === 'relative' && syntax === 'markdown' ? relink(written, context) : undefined;
  else if (form === 'relative' && context.isAgentFile)
    path = newPathOf(reference, target, lineBefore(text, offset), syntax, context);
  else if (!worksAsWritten(reference, target, context))
    path = newPathOf(reference, target, lineBefore(text, offset), syntax, context);
  if (path === undefined) return undefined;
  const whole = written.endsWith('/') ? `${path}/` : path;
  return written.startsWith('"') ? `"${whole}"` : whole;
}

/** Points each reference of a file at its installed target, and relinks its other links. Every other byte stays. */
export function repointReferences(bytes: Buffer, context: RepointContext): Buffer {
  const syntax = syntaxOf(context.from, bytes);
  if (syntax === undefined) return bytes;
  const encoding = losslessEncodingOf(bytes);
  const text = bytes.toString(encoding);
  // Copies keep the source's layout, so a copied script that finds its plugin's folder by itself still finds it.
  const findsOwnRoot = syntax !== 'markdown' && context.movesWith === undefined && setsPluginRoot(text);
  let result = '';
  let copiedUpTo = 0;
  for (const reference of findReferences(text, syntax, undefined, context.renamedParts)) {
    if (findsOwnRoot && reference.form === 'plugin-root') continue;
    const replacement = replacementOf(reference, text, syntax, context);
    if (replacement === undefined) continue;
    result += text.slice(copiedUpTo, reference.offset) + replacement;
    copiedUpTo = reference.offset + reference.written.length;
  }
  const repointed = result + text.slice(copiedUpTo);
  const isChangedShellScript = syntax === 'shell' && repointed !== text;
  return Buffer.from(isChangedShellScript ? withScriptFolderNoted(repointed, context.from) : repointed, encoding);
}
