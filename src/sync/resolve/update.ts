import { groupBy, uniqueBy } from '../../base/collections.js';
import { type Notice, SkillsError } from '../../base/errors.js';
import { didYouMean } from '../../base/suggest.js';
import { ALL, type Origin, type SourceRequest } from '../../project/config/config.js';
import type { RemoteRefs } from '../../sources/git/output.js';
import { listRefs } from '../../sources/open.js';
import type { Request } from '../select/select.js';
import { openSession, type Session } from '../session.js';
import { choicesApart } from './requests.js';

/** Each source's refs, asked for once and side by side. */
export async function refsOf(
  origins: readonly Origin[],
  { disk, network }: Session,
): Promise<Map<string, RemoteRefs | undefined>> {
  const sources = groupBy(origins, (origin) => origin.address.location);
  return new Map(
    await Promise.all(
      [...sources].map(
        async ([location, [{ address }]]) => [location, await listRefs(address, disk, network)] as const,
      ),
    ),
  );
}

function isTarget(origin: SourceRequest, targets: readonly string[] | undefined): boolean {
  const isRegistry = origin.kind !== 'source';
  const names = [origin.name, origin.address.label, origin.address.name, isRegistry ? 'registry' : origin.category];
  return !targets || targets.some((target) => names.includes(target));
}

function requireTargets(targets: readonly string[], session: Session): void {
  const origins = session.config.requests;
  const implied = origins.some((origin) => origin.name === ALL) ? [...session.lock.categories.keys()] : [];
  const unknown = targets.find(
    (target) => !implied.includes(target) && !origins.some((origin) => isTarget(origin, [target])),
  );
  if (unknown === undefined) return;
  const hint = `${didYouMean(session.lock.skills.get(unknown)?.category ?? unknown, [...implied, ...origins.map((origin) => origin.name)])}\`skills outdated\` shows what can be updated.`;
  throw new SkillsError('usage', `"${unknown}" is neither a category nor a source in ${session.project.config}`, hint);
}

/** Moves release tags in the config, and says which origins leave their locked commits. */
export async function prepareUpdate(before: Session): Promise<{ session: Session; request: Request }> {
  const { options, project } = before;
  const targets = typeof options.update === 'object' && options.update.length > 0 ? options.update : undefined;
  if (targets) requireTargets(targets, before);
  const tagged = before.config.requests.filter(
    (origin) => isTarget(origin, targets) && /\d\.\d/.test(origin.ref ?? ''),
  );
  const refs = await refsOf(tagged, before);
  const notices: Notice[] = [];
  let text = before.configText;
  for (const { ref = '', refPath, address, name } of uniqueBy(tagged, (origin) => origin.refPath.join())) {
    const known = refs.get(address.location);
    const { wanted, latest } = known ? (await import('../../sources/releases.js')).newerReleases(ref, known) : {};
    const next = options.major ? latest : wanted;
    if (next) text = (await import('../../project/config/edit.js')).setValue(text, refPath, next);
    if (next) notices.push({ level: 'info', code: 'ref_moved', message: `Moved ${name} from ${ref} to ${next}.` });
    if (latest !== next)
      notices.push({
        level: 'info',
        code: 'major_available',
        message: `${latest} is a new major version; \`skills update --major\` takes it.`,
      });
  }
  const session =
    text === before.configText
      ? before
      : openSession(project, options, (current) => (current() === before.configText ? text : current()));
  session.notices.push(...notices);
  const wholeRegistry = session.config.requests.every(
    (origin) => origin.address.id !== session.config.registry.address.id || isTarget(origin, targets),
  );
  const categories = targets?.filter(
    (target) =>
      (session.lock.categories.has(target) || session.config.requests.some(({ name }) => name === target)) &&
      !session.config.requests.some((choice) => choice.kind === 'source' && isTarget(choice, [target])),
  );
  const choices = wholeRegistry ? session.config.requests : choicesApart(session, categories ?? []);
  return { session, request: { choices, moves: (origin) => isTarget(origin as SourceRequest, targets) } };
}
