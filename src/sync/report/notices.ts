import { groupBy } from '../../base/collections.js';
import { type Notice, warning, withoutRepeats } from '../../base/errors.js';
import { pathBelow } from '../../base/paths.js';
import { countOf, firstFew } from '../../base/text.js';
import { LISTING_FIX, listingProblem } from '../../indexes/listing.js';
import type { Owner } from '../../installed/owners.js';
import { describeFlaw } from '../../model/flaws.js';
import type { Change } from '../../model/report.js';
import { flawsOf } from '../../model/skill.js';
import type { Lock } from '../../project/lock/lock.js';
import { covers } from '../options.js';
import type { Verdict } from '../plan/resolve-actions.js';
import type { Plan } from '../plan.js';
import { needsRepair } from '../render/files.js';
import type { Session } from '../session.js';

export interface OwnedVerdicts {
  readonly owner: Owner;
  readonly verdicts: Verdict[];
}

function keptNotices({ name }: Owner, verdicts: readonly Verdict[], { options }: Session): Notice[] {
  const diff = `\`skills diff ${name}\``;
  return verdicts.flatMap(({ outcome, path }): Notice[] => {
    if (outcome === 'edited')
      return [{ level: 'warning', code: 'edited', name, path, message: `kept your edit; ${diff} shows it` }];
    if (outcome === 'overridden' && covers(options.force, name))
      return [
        {
          level: 'warning',
          code: 'overridden',
          name,
          path,
          message: `--force leaves ${path}, which is under custom_overrides`,
        },
      ];
    if (outcome === 'orphaned')
      return [
        {
          level: 'warning',
          code: 'orphaned',
          name,
          path,
          message: `kept your edit in ${path}, where it is no longer installed`,
        },
      ];
    if (outcome === 'not-ours')
      return [
        {
          level: 'error',
          code: 'file_taken',
          name,
          path,
          message: `not installed at ${path}, where something of yours is in the way`,
          hint: 'rename yours, or keep it by adding its path to `custom_overrides`.',
        },
      ];
    if (outcome !== 'conflict') return [];
    const hint = `${diff} shows both. Then \`skills sync --keep ${name}\` keeps yours, and \`skills sync --force ${name}\` takes the source's.`;
    return [
      {
        level: 'error',
        code: 'conflict',
        name,
        path,
        message: `conflict: your edit and the source both change ${path}, which is left as it is`,
        hint,
      },
    ];
  });
}

function listingNotices({ catalog, session: { config, layout } }: Plan): Notice[] {
  const problem =
    config.context.budget === undefined &&
    !layout.global &&
    listingProblem(
      catalog,
      layout.roots.map((root) => root.path),
    );
  return problem ? [warning('listing_too_large', problem, LISTING_FIX)] : [];
}

/** One line for each skill, about the findings in the files that this run writes. */
function auditNotices({ desired, ownerOf }: Plan, groups: readonly OwnedVerdicts[]): Notice[] {
  const flagged = desired.findings.filter(({ findings }) => findings.length > 0);
  const names = new Set(flagged.map(({ name }) => name.split('/')[0]));
  const written = new Set(
    groups
      .filter(({ owner }) => names.has(owner.name))
      .flatMap(({ owner, verdicts }) =>
        verdicts.flatMap(({ path, change }) =>
          change?.bytes ? (owner.type === 'skill' ? pathBelow(ownerOf(path)?.folder ?? '', path) : owner.name) : [],
        ),
      ),
  );
  return flagged.flatMap(({ name, findings }): Notice[] => {
    const [first, ...more] = findings.filter(({ file }) => written.has(`${name}/${file}`) || written.has(name));
    const rest = more.length > 0 ? `, and ${more.length} more; \`skills audit\` lists them` : '';
    return first
      ? [{ level: 'warning', code: 'audit', name, message: `${first.file}:${first.line}: ${first.message}${rest}` }]
      : [];
  });
}

/** What is worth telling once, when it happens. */
function newsOf(plan: Plan, changes: readonly Change[]): Notice[] {
  const { session, desired, chosen } = plan;
  const arriving = new Set(changes.filter((change) => change.action !== 'removed').map((change) => change.name));
  const repaired = groupBy(
    desired.placed.filter(
      (skill) => arriving.has(skill.name) && skill.folders.length > 0 && !skill.bundle.workflow && needsRepair(skill),
    ),
    (skill) => flawsOf(skill.info, skill.name).map(describeFlaw).join(', '),
  );
  const moved = chosen.snapshots.filter(
    ({ key, pin }) =>
      !pin.commit && ![undefined, `${pin.digest} ${pin.package}`].includes(describePin(session.lock, key)),
  );
  const migrated = plan.transaction.reason === 'migration';
  return [
    ...[...repaired].map(
      ([flaws, skills]): Notice => ({
        level: 'info',
        code: 'repaired',
        message: `Repaired the front matter of ${firstFew(skills.map((skill) => skill.name))}: ${flaws}.`,
      }),
    ),
    ...moved.map(
      ({ origin }): Notice => ({
        level: 'info',
        code: 'source_followed',
        message: `The content of ${origin.address.label} has changed, and the lock follows it.`,
      }),
    ),
    ...(migrated
      ? [
          {
            level: 'info',
            code: 'migrated',
            message: `Moved ${countOf(arriving.size, 'skill')} from the nested layout to the flat one.`,
          } as const,
        ]
      : []),
  ];
}

function describePin(lock: Lock, key: string): string | undefined {
  const pin = lock.sources.get(key);
  return pin && `${pin.digest} ${pin.package}`;
}

/** All that a plan has to tell, without repeats. `groups` are its verdicts by owner. */
export function noticesOf(plan: Plan, groups: readonly OwnedVerdicts[], changes: readonly Change[]): Notice[] {
  const kept = groups.flatMap(({ owner, verdicts }) => keptNotices(owner, verdicts, plan.session));
  const all = [
    ...plan.session.notices,
    ...kept,
    ...listingNotices(plan),
    ...auditNotices(plan, groups),
    ...newsOf(plan, changes),
  ];
  return withoutRepeats(all);
}
