import { join } from 'node:path';
import { realProjectPath } from '../../agents/layout.js';
import type { PromptFiles } from '../../agents/table.js';
import { groupBy, lazy } from '../../base/collections.js';
import { isWithin, joinPath, parentOf } from '../../base/paths.js';
import { INDEX_FILE } from '../../indexes/category-index.js';
import type { Finding } from '../../model/audit.js';
import { foundationsOf, type NamedFolder, routingOf, skillFinder } from '../../model/routing.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Lock, LockedSkill } from '../../project/lock/lock.js';
import type { Snapshot } from '../resolve/resolve.js';
import { type Chosen, type ChosenSkill, categoryLeads } from '../select/select.js';
import type { Session } from '../session.js';
import { type DesiredFile, type Draft, draftBundle, draftPrompt, finishDrafts, type Placement } from './files.js';
import { placeSkills, promptFormat } from './place.js';
import type { Destinations } from './relink.js';

export type PlacedSkill = ChosenSkill & Placement;

/** What the project should hold, whatever it holds now. */
export interface Desired extends Omit<Lock, 'files' | 'agents' | 'registered'> {
  readonly files: ReadonlyMap<string, DesiredFile>;
  readonly placed: readonly PlacedSkill[];
  /** What the audit found, by the folder or file name that it is installed under. */
  readonly findings: readonly { readonly name: string; readonly findings: readonly Finding[] }[];
}

/** For each source, where its folders go. A link may cross from one ref of a source to another. */
function destinationsOf(
  placements: readonly Placement[],
  skills: readonly PlacedSkill[],
  prompts: readonly PlacedPrompt[],
  roots: readonly string[],
): (snapshot: Snapshot) => Destinations {
  const bySource = new Map<string, Map<string, string[]>>();
  const of = ({ origin }: Snapshot): Map<string, string[]> => {
    const destinations = bySource.get(origin.address.id) ?? new Map<string, string[]>();
    bySource.set(origin.address.id, destinations);
    return destinations;
  };
  for (const { bundle, snapshot, name, folders } of placements)
    of(snapshot).set(
      bundle.path,
      folders.map((folder) => `${folder}/${name}${bundle.workflow ? `/${SKILL_FILE}` : ''}`),
    );
  for (const [{ bundle, snapshot, folders }, group] of groupBy(prompts, ({ skill }) => skill)) {
    const paths = group.map(({ path }) => path);
    if (bundle.workflow)
      of(snapshot)
        .get(bundle.path)
        ?.push(...paths);
    else if (folders.length === 0) of(snapshot).set(joinPath(bundle.path, SKILL_FILE), paths);
  }
  for (const { skill, snapshot, category } of categoryLeads(skills)) {
    of(snapshot).set(
      joinPath(parentOf(skill.path), INDEX_FILE),
      roots.map((root) => `${root}/${category}/${INDEX_FILE}`),
    );
  }
  return of;
}

function lockEntries(skills: readonly PlacedSkill[]): Pick<Lock, 'skills' | 'categories'> {
  const folderOf = ({ name, category, skill }: PlacedSkill): NamedFolder => ({ name, category, folder: skill.folder });
  const finder = lazy(() => skillFinder(skills.map(folderOf)));
  const members = groupBy(skills.map(folderOf), (skill) => skill.category);
  const entries = skills.map((placed): [string, LockedSkill] => {
    const { name, snapshot, skill, category, renamed, folders } = placed;
    const foundations = skill.workflow ? [] : foundationsOf(folderOf(placed), placed.metadata, (id) => finder()(id));
    return [
      name,
      {
        source: snapshot.key,
        path: skill.path,
        category,
        renamed: renamed || undefined,
        workflow: skill.workflow,
        foundations: foundations.length > 0 ? foundations : undefined,
        folders,
      },
    ];
  });
  const routings = categoryLeads(skills).map(
    ({ category, metadata }) => [category, routingOf(category, members.get(category) ?? [], metadata)] as const,
  );
  return { skills: new Map(entries), categories: new Map(routings) };
}

/** Two sources' shared references, or those and a skill named like its category, may want one path. The first has it. */
function byPath(files: readonly DesiredFile[], { notices, layout }: Session): Map<string, DesiredFile> {
  const result = new Map<string, DesiredFile>();
  for (const file of files) {
    const { path, hash } = file;
    const first = result.get(path);
    if (!first) result.set(path, file);
    else if (first.hash !== hash && isWithin(layout.primary, path)) {
      notices.push({
        level: 'error',
        code: 'path_clash',
        path,
        message: `two different files want to be ${path}; the first is installed`,
        hint: 'give one source another `category`, or `rename` the skill.',
      });
    }
  }
  return result;
}

interface PlacedPrompt {
  readonly skill: PlacedSkill;
  readonly format: PromptFiles;
  readonly path: string;
}

function placePrompts(skills: readonly PlacedSkill[], session: Session): PlacedPrompt[] {
  const { layout, disk } = session;
  return skills.flatMap((skill) =>
    layout.agents.flatMap((agent) => {
      const format = promptFormat(skill, agent, session);
      const path = format && `${realProjectPath(disk, format.folder, false)}/${skill.name}${format.suffix}`;
      // In a registry that is also a project, a workflow may already lie where an agent reads it.
      const isSource = path && disk.absolute(path) === join(skill.snapshot.origin.address.location, skill.bundle.path);
      return format && path && !isSource ? { skill, format, path } : [];
    }),
  );
}

export async function desire(session: Session, chosen: Chosen): Promise<Desired> {
  const { layout, blobs } = session;
  const roots = layout.roots.map((root) => root.path);
  const placed = [...placeSkills(chosen.skills, session)].map(
    ([skill, folders]): PlacedSkill => ({ ...skill, bundle: skill.skill, folders }),
  );
  const prompts = placePrompts(placed, session);
  const placements = [
    ...placed,
    ...chosen.references.map(
      (shared): Placement => ({ ...shared, name: `${shared.category}/references`, folders: roots }),
    ),
  ];
  const destinations = destinationsOf(placements, placed, prompts, roots);

  const drafts: Draft[] = [];
  for (const placement of placements) drafts.push(...draftBundle(placement, destinations(placement.snapshot), layout));
  for (const { skill, format, path } of prompts)
    drafts.push(draftPrompt(skill, format, path, destinations(skill.snapshot), layout));
  const files = await finishDrafts(drafts, blobs);
  return {
    ...lockEntries(placed),
    sources: new Map(chosen.snapshots.map(({ key, pin }) => [key, pin])),
    files: byPath(files, session),
    placed,
    findings: placements.map(({ name, inspection }) => ({ name, findings: inspection.findings })),
  };
}
