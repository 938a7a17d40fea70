import { pathBelow } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { Catalog } from '../../indexes/catalog.js';
import { readSkillInfo, type ScanContext, type SkillCopy } from '../../installed/scan.js';
import { hasManualOnlyPolicy, MANUAL_ONLY_KEY, POLICY_FILE } from '../../model/restrictions/manual-only.js';
import { SKILL_FILE } from '../../model/skill.js';
import type { Diagnosis } from './diagnosis.js';

/** Finds the user's own manual-only skills that lack the form which a chosen agent reads. A sync never changes them. */
export function checkManualOnly({ skills }: Catalog, copies: readonly SkillCopy[], context: ScanContext): Diagnosis[] {
  const ownFolders = new Set(
    skills.flatMap(({ manualOnly, source, folders }) => (manualOnly && !source ? folders : [])),
  );
  return copies
    .filter(({ folder }) => ownFolders.has(folder))
    .flatMap((copy) => {
      const info = readSkillInfo(copy, context, new Map());
      const policyPath = `${copy.folder}/${POLICY_FILE}`;
      const forms = [
        {
          form: 'front-matter',
          isPresent: typeof info === 'string' || info.manualOnly,
          path: `${copy.folder}/${SKILL_FILE}`,
          fix: `add \`${MANUAL_ONLY_KEY}: true\` to its front matter`,
        },
        {
          form: 'policy-file',
          isPresent: hasManualOnlyPolicy(context.disk.readIfPermitted(policyPath)),
          path: policyPath,
          fix: 'put `policy: {allow_implicit_invocation: false}` into this file',
        },
      ];
      const readers = context.layout.roots.find(({ path }) => path === copy.skillsFolder)?.agents ?? [];
      return forms.flatMap(({ form, isPresent, path, fix }): Diagnosis[] => {
        const unaware = readers.filter(({ manualOnly }) => manualOnly === form).map(({ id }) => id);
        if (isPresent || unaware.length === 0) return [];
        const message = `it is manual-only, but not in the form that is read by ${firstFew(unaware)}`;
        return [{ code: 'manual_only_unseen', skill: pathBelow(copy.skillsFolder, copy.folder), path, message, fix }];
      });
    });
}
