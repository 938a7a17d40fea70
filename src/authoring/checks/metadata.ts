import { decode } from '../../base/encoding.js';
import { didYouMean } from '../../base/suggest.js';
import { toValidName } from '../../model/names.js';
import { skillFinder } from '../../model/routing.js';
import { isVersion } from '../../sources/releases.js';
import type { AuthoredFolder } from '../authored-folder.js';
import { findLine, type Problem, problemFromError } from '../problem.js';

/** Checks that the categories and skills that `metadata.json` names exist, and that its versions are valid. */
function checkEntries({ metadata, skills }: AuthoredFolder, file: string, text: string): Problem[] {
  const problems: Problem[] = [];
  const report = (level: Problem['level'], section: string, name: string, message: string): void => {
    problems.push({
      level,
      rule: 'metadata',
      file,
      line: findLine(text, `"${section}"`, `"${name}"`),
      message,
      subject: `${section} ${name}`.trim(),
    });
  };
  const categories = new Set(skills.map((skill) => skill.category));
  const findSkill = skillFinder(skills);
  const checkCategory = (section: string, name: string): void => {
    if (categories.has(toValidName(name))) return;
    const advice = didYouMean(name, categories).trim() || 'remove it.';
    report('error', section, name, `${section} names the category "${name}", which has no skills; ${advice}`);
  };
  const checkSkill = (section: string, name: string, id: string): void => {
    if (!findSkill(id)) report('error', section, name, `${section} names the skill "${id}", which does not exist`);
  };

  for (const message of metadata.problems) {
    // Each of the parser's messages starts with its section in quotes.
    report('error', /"([^".]+)/.exec(message)?.[1] ?? '', '', message);
  }
  for (const [name, { version }] of metadata.releases) {
    checkCategory('categories', name);
    if (version !== undefined && !isVersion(version))
      report('error', 'categories', name, `the version of ${name}, "${version}", is not of the form 1.2.3`);
  }
  const withEntry = new Set([...metadata.releases.keys()].map((name) => toValidName(name)));
  for (const name of categories) {
    if (withEntry.size > 0 && !withEntry.has(name))
      report(
        'warning',
        'categories',
        name,
        `the category "${name}" has no entry under "categories", so it has no version yet`,
      );
  }
  for (const name of new Set([...(metadata.fileRouting?.values() ?? [])].flat())) checkCategory('file_routing', name);
  for (const [category, base] of metadata.baseSkills ?? [])
    checkSkill('base_language_skills', category, `${toValidName(category)}/${base}`);
  for (const id of metadata.foundations.keys()) checkSkill('foundational_composite_rules', id, id);
  for (const id of metadata.needs?.keys() ?? []) {
    if (id.includes('/')) checkSkill('dependency_rules', id, id);
    else checkCategory('dependency_rules', id);
  }
  return problems;
}

/** Checks `metadata.json` against the registry's folders. */
export function checkMetadata(authoredFolder: AuthoredFolder): Problem[] {
  const { disk, contents, metadataError } = authoredFolder;
  const file = contents.metadata?.path;
  if (file === undefined) return [];
  if (metadataError) return [problemFromError(file, metadataError, 'metadata')];
  const text = decode(disk.readOrEmpty(file));
  return checkEntries(authoredFolder, file, text);
}
