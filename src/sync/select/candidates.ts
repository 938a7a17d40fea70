import { groupBy, unique } from '../../base/collections.js';
import { type Notice, SkillsError, warning } from '../../base/errors.js';
import { matchesGlob } from '../../base/glob.js';
import { isGlob } from '../../base/glob-syntax.js';
import { didYouMean } from '../../base/suggest.js';
import { withoutCategory } from '../../model/names.js';
import { ALL, type Pattern, type SourceRequest } from '../../project/config/config.js';
import { identityOf } from '../../project/lock/lock.js';
import type { SourceSkill } from '../../sources/discover.js';
import { describeSnapshot, type Snapshot, type SnapshotOf } from '../resolve/resolve.js';
import { selectWorkflows } from './workflows.js';

/** A skill that the config asks for. */
export interface Pick {
  readonly identity: string;
  readonly skill: SourceSkill;
  readonly snapshot: Snapshot;
  readonly choice: SourceRequest;
  readonly category: string;
  /** It stands by name under `include`, which beats a dependency rule. */
  readonly named: boolean;
}

export interface Selection {
  readonly picks: readonly Pick[];
  /** Those that an `exclude` took out. */
  readonly excluded: readonly Pick[];
  readonly notices: readonly Notice[];
}

/** Whether its own category asks for it, and not another one's `include`. */
export function isAtHome({ choice, category }: Pick): boolean {
  return choice.name === category;
}

type Nameable = { readonly name: string; readonly folder: string; readonly category: string; readonly path?: string };

/** Names and globs, with or without the category as a prefix or as `category/`. */
export function matchesSkill(pattern: string, skill: Nameable): boolean {
  const text = pattern.toLowerCase().replace(/\/$/, '');
  const test = (wanted: string, name: string): boolean =>
    wanted === name || (isGlob(wanted) && matchesGlob(wanted, name));
  const slash = text.indexOf('/');
  if (slash !== -1 && skill.path && test(text, skill.path.toLowerCase())) return true;
  if (slash !== -1 && !test(text.slice(0, slash), skill.category)) return false;
  const folder = skill.folder.toLowerCase();
  const bare = withoutCategory(folder, skill.category);
  return [skill.name, folder, bare, `${skill.category}-${bare}`].some((name) => test(text.slice(slash + 1), name));
}

function requireCategory(name: string, where: string, snapshot: Snapshot): void {
  const categories = unique(snapshot.contents.skills.map((skill) => skill.category));
  if (isGlob(name) || categories.includes(name.toLowerCase())) return;
  const hint = `${didYouMean(name, categories)}\`skills list --available\` shows all ${categories.length}.`;
  throw new SkillsError('category_not_found', `${where}: no category "${name}" in ${describeSnapshot(snapshot)}`, hint);
}

function selectOne(
  choice: SourceRequest,
  snapshot: Snapshot,
  elsewhere: readonly string[],
  lockedName: (pick: Pick) => string | undefined,
): Selection {
  const notices: Notice[] = [];
  const offered = snapshot.contents.skills.map((skill) => ({
    identity: identityOf(snapshot.origin.address.id, skill.path),
    skill,
    snapshot,
    choice,
    category: choice.category ?? skill.category,
    named: false,
  }));
  const isRegistry = choice.kind === 'category';
  if (isRegistry) requireCategory(choice.name, choice.where, snapshot);
  const home = offered.filter(
    ({ category }) => !isRegistry || (choice.name === ALL ? !elsewhere.includes(category) : category === choice.name),
  );
  const matching = (pattern: Pattern, among: readonly Pick[]): Pick[] => {
    const aliases = (pick: Pick): (string | undefined)[] => [lockedName(pick), choice.rename.get(pick.skill.name)];
    const found = among.filter(
      (pick) => matchesSkill(pattern.text, pick.skill) || aliases(pick).includes(pattern.text),
    );
    // "navigation" means the skill of that very name where there is one, and not every "<category>-navigation" too.
    const exact = isRegistry ? [] : found.filter((pick) => pick.skill.name === pattern.text);
    return exact.length > 0 ? exact : found;
  };
  const missing = (pattern: Pattern): Omit<Notice, 'level' | 'code'> => ({
    message: `${pattern.where}: "${pattern.text}" matches no skill in ${describeSnapshot(snapshot)}`,
    hint: `${didYouMean(
      pattern.text,
      home.map(({ skill }) => skill.name),
    )}\`skills list --available\` shows them all.`,
  });

  const included = (choice.include ?? []).flatMap((pattern) => {
    const crosses = pattern.text.includes('/');
    if (crosses && isRegistry)
      requireCategory(pattern.text.slice(0, pattern.text.indexOf('/')), pattern.where, snapshot);
    const found = matching(pattern, crosses ? offered : home);
    const named = !isGlob(pattern.text);
    if (found.length === 0)
      notices.push({ level: named ? 'error' : 'warning', code: 'skill_not_found', ...missing(pattern) });
    return found.map((pick) => ({ ...pick, named }));
  });
  const wanted = choice.include ? included : home;
  const out = new Set(choice.exclude.flatMap((pattern) => matching(pattern, wanted)));
  for (const pattern of choice.exclude.filter((pattern) => matching(pattern, offered).length === 0)) {
    notices.push({ level: 'warning', code: 'exclude_unused', ...missing(pattern) });
  }
  for (const old of choice.rename.keys()) {
    if (!offered.some(({ skill }) => matchesSkill(old, skill)))
      notices.push(warning('rename_unused', `${choice.where}: no skill "${old}" to rename in ${choice.name}`));
  }
  if (offered.length === 0) {
    notices.push({
      level: 'error',
      code: 'source_empty',
      message: `${choice.where}: there is no SKILL.md in ${describeSnapshot(snapshot)}`,
      hint: 'check the address, `ref` and `path`.',
    });
  }
  return { picks: wanted.filter((pick) => !out.has(pick)), excluded: [...out], notices };
}

/** Applies categories, `include` and `exclude`. `lockedNames` are installed names by identity. */
export function select(
  choices: readonly SourceRequest[],
  disabled: readonly string[],
  snapshotOf: SnapshotOf,
  lockedNames: ReadonlyMap<string, string>,
): Selection {
  const declared = [
    ...disabled,
    ...choices.filter((choice) => choice.kind === 'category').map((choice) => choice.name),
  ];
  const parts = choices.map((choice) =>
    choice.kind === 'workflows'
      ? selectWorkflows(choice, snapshotOf(choice))
      : selectOne(choice, snapshotOf(choice), declared, (pick) => lockedNames.get(pick.identity)),
  );
  // A skill that is asked for twice comes from its own category's ref.
  const asked = groupBy(
    parts.flatMap((part) => part.picks),
    (pick) => pick.identity,
  );
  return {
    picks: Array.from(asked.values(), (repeats) => ({
      ...(repeats.find(isAtHome) ?? repeats[0]),
      named: repeats.some((pick) => pick.named),
    })),
    excluded: parts.flatMap((part) => part.excluded),
    notices: parts.flatMap((part) => part.notices),
  };
}
