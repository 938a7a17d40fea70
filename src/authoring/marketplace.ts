import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { unique, valueAt } from '../base/collections.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { ancestorsOf, isWithin, joinPath, nameOf, parentOf, pathBelow, withSlashes } from '../base/paths.js';
import { firstFew } from '../base/text.js';
import type { Category } from '../indexes/catalog.js';
import { isMarkdown, outwardLinks, resolveLink } from '../model/links.js';
import { parseLenientJson } from '../model/metadata.js';
import { toValidName, withoutCategory } from '../model/names.js';
import type { FileChange } from '../model/transaction.js';
import { Siblings } from '../sources/siblings.js';
import { type AuthoredFolder, categoryFolder, releaseOf, skillsOf } from './authored-folder.js';
import { MARKETPLACE_FILE } from './locate.js';

// This file plans a registry's marketplace catalogue, in Claude Code's format, with one plugin for each category.

/** This tag marks the entries that are generated. Every other part of the file is the maintainer's, and is kept. */
const GENERATED_TAG = 'skillsrc';
/** Claude Code refuses a catalogue whose name could be taken for one of Anthropic's. */
const RESERVED_NAME = /claude|anthropic|^agent-skills$/;
const MAX_SKILLS_IN_DESCRIPTION = 8;

const catalogueSchema = z.looseObject({ name: z.string(), plugins: z.array(z.unknown()) });
type Catalogue = z.infer<typeof catalogueSchema>;

function isGenerated(entry: unknown): boolean {
  return [valueAt(entry, 'tags')].flat().includes(GENERATED_TAG);
}

function readCatalogue({ disk }: AuthoredFolder): Catalogue | SkillsError | undefined {
  const bytes = disk.read(MARKETPLACE_FILE);
  if (!bytes) return undefined;
  const json = resultOrError(() => parseLenientJson(bytes));
  // The parsed copy would have its keys in the schema's order, so the original is returned.
  if (catalogueSchema.safeParse(json).success) return json as Catalogue;
  const reason = json instanceof SkillsError ? json.message : 'it needs a "name" and a list of "plugins"';
  return new SkillsError('schema', `${MARKETPLACE_FILE}: ${reason}`, 'correct it or delete it, then try again.');
}

export function hasGeneratedMarketplace(authoredFolder: AuthoredFolder): boolean {
  const catalogue = readCatalogue(authoredFolder);
  return !(catalogue instanceof SkillsError) && (catalogue?.plugins.some(isGenerated) ?? false);
}

function newCatalogue({ disk }: AuthoredFolder): Catalogue {
  const folderName = toValidName(nameOf(withSlashes(disk.root)));
  const name = RESERVED_NAME.test(folderName) ? 'team-skills' : folderName;
  return {
    name,
    owner: { name },
    description: 'Skills for coding agents, with a plugin for each category.',
    plugins: [],
  };
}

/** Only a plugin's own folder is installed, so that folder must hold the category and all that its skills link to. */
function pluginFolder(authoredFolder: AuthoredFolder, category: Category): string {
  const { disk, contents } = authoredFolder;
  const skills = skillsOf(authoredFolder, category);
  const linkedPaths = skills.flatMap(({ path, files }) =>
    [...files.keys()].filter(isMarkdown).flatMap((name) => {
      const file = joinPath(path, name);
      const targets = outwardLinks(disk.readOrEmpty(file), parentOf(name));
      return targets.map((target) => resolveLink(parentOf(file), target, contents.skillsFolder));
    }),
  );
  const isInstallable = (path: string): boolean =>
    [...authoredFolder.skills, ...contents.references.values()].some((bundle) => isWithin(bundle.path, path));
  const needed = [...skills.map(({ path }) => parentOf(path)), ...linkedPaths.filter(isInstallable)];
  const [first = ''] = needed;
  return [first, ...ancestorsOf(first)].find((folder) => needed.every((path) => isWithin(folder, path))) ?? '';
}

/** The other categories from which a category's skills declare that they need a skill. */
function neededCategories(authoredFolder: AuthoredFolder, category: Category): string[] {
  const siblings = new Siblings(authoredFolder.skills);
  const needed = skillsOf(authoredFolder, category).flatMap((skill) =>
    (skill.parsed.info.requires ?? []).flatMap((requirement) => siblings.required(requirement, skill)?.category ?? []),
  );
  return unique(needed)
    .filter((name) => name !== category.name)
    .sort();
}

function entryFor(authoredFolder: AuthoredFolder, category: Category, catalogueName: string): Record<string, unknown> {
  const release = releaseOf(authoredFolder, category.name);
  const folder = pluginFolder(authoredFolder, category);
  const topics = category.skills.map(({ name }) => withoutCategory(name, category.name));
  const dependencies = neededCategories(authoredFolder, category);
  return {
    // A category without a folder is named after the checkout, which may be called otherwise on another machine.
    name: categoryFolder(authoredFolder, category) === undefined ? catalogueName : category.name,
    description: release?.description ?? `Skills on ${firstFew(topics, MAX_SKILLS_IN_DESCRIPTION)}.`,
    ...(release?.version && { version: release.version }),
    source: `./${folder}`,
    strict: false,
    skills: skillsOf(authoredFolder, category).map(({ path }) => `./${pathBelow(folder, path)}`),
    ...(dependencies.length > 0 && { dependencies }),
    tags: [GENERATED_TAG],
  };
}

/** A category for which the maintainer has written an entry gets no second one. */
export function marketplaceChange(authoredFolder: AuthoredFolder): FileChange[] {
  const before = readCatalogue(authoredFolder);
  if (before instanceof SkillsError) throw before;
  const catalogue = before ?? newCatalogue(authoredFolder);
  const handWritten = catalogue.plugins.filter((entry) => !isGenerated(entry));
  const generated = authoredFolder.published.categories
    .map((category) => entryFor(authoredFolder, category, catalogue.name))
    .filter(({ name }) => !handWritten.some((entry) => valueAt(entry, 'name') === name));
  const after = { ...catalogue, plugins: [...handWritten, ...generated] };
  // The values are compared, so that a formatter's layout does not count as a change.
  if (isDeepStrictEqual(before, after)) return [];
  const bytes = Buffer.from(`${JSON.stringify(after, null, 2)}\n`);
  return [{ path: MARKETPLACE_FILE, bytes, backup: before !== undefined }];
}
