import { didYouMean } from '../../base/suggest.js';
import { type NamedFolder, skillFinder } from '../../model/routing.js';
import { Siblings } from '../../sources/siblings.js';
import { type AuthoredFolder, parsedSkills } from '../authored-folder.js';
import { findLine, type Problem } from '../problem.js';

/** Finds the foundations and dependencies that name no skill. A project's own skills may name its `installed` ones. */
export function checkNamedSkills({ skills }: AuthoredFolder, installed: readonly NamedFolder[]): Problem[] {
  const known = [...skills, ...installed];
  const findSkill = skillFinder(known);
  const siblings = new Siblings(skills);
  const suggestionFor = (id: string): string => {
    const ids = known.map(({ name, category, folder }) => (id.includes('/') ? `${category}/${folder}` : name));
    return didYouMean(id, ids).trim();
  };
  return parsedSkills(skills).flatMap((skill) => {
    const { info, text } = skill.parsed;
    const report = (role: string, key: string, id: string): Problem => ({
      level: 'warning',
      rule: 'missing-skill',
      file: skill.file,
      line: findLine(text, key, id),
      message: [`the ${role} "${id}" does not exist`, suggestionFor(id)].filter(Boolean).join('; '),
      subject: id,
    });
    const foundations = info.triggers.composite.filter((id) => !findSkill(id));
    const dependencies = (info.requires ?? []).filter(
      (requirement) => requirement.isCertain && !siblings.required(requirement, skill) && !findSkill(requirement.name),
    );
    return [
      ...foundations.map((id) => report('foundation', 'triggers', id)),
      ...dependencies.map(({ name }) => report('dependency', 'requires', name)),
    ];
  });
}
