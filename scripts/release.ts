import { release } from '../src/authoring/release.js';
import { SkillsError } from '../src/base/errors.js';
import { runScript } from './lib/script.js';

const flags = [
  ['--bump <part>', 'major, minor or patch (default: major if a skill was removed, minor if one was added)'],
  ['--dry-run', 'show the releases, and change nothing'],
] as const;

await runScript(
  'registry:release',
  'Raise, commit and tag the categories that changed since their last tag. It pushes nothing.',
  flags,
  async (root, { bump, dryRun }) => {
    if (bump !== undefined && !['major', 'minor', 'patch'].includes(bump))
      throw new SkillsError('usage', `--bump takes major, minor or patch, not "${bump}"`);
    const releases = await release(root, { bump, dryRun });
    for (const { from, tag } of releases) console.log(`${from ?? 'first release'} -> ${tag}`);
    if (releases.length === 0) console.log('No category has changed since its last tag.');
    else console.log(dryRun ? 'Dry run: nothing was changed.' : 'Publish with `git push --follow-tags`.');
    return true;
  },
);
