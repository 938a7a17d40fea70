import { type Agent, SHARED_FOLDER } from '../agents/table.js';
import { groupBy, unique, uniqueBy } from '../base/collections.js';
import { FOLDERS } from '../base/disk.js';
import { resultOrError, SkillsError } from '../base/errors.js';
import { nameOf, parentOf, pathBelow } from '../base/paths.js';
import { didYouMean } from '../base/suggest.js';
import { firstFew } from '../base/text.js';
import { LISTING_FIX, listingProblem } from '../indexes/listing.js';
import { MARKDOWN_MARKERS, readBlock } from '../indexes/managed-block.js';
import { ROUTER_FILE } from '../indexes/router.js';
import { infoOf, type SkillCopy, scan, scannedFolders } from '../installed/scan.js';
import { isValidName, toValidName } from '../model/names.js';
import { flawsOf, SKILL_FILE } from '../model/skill.js';
import { type LoadedProject, loadNearestOrEmpty } from '../project/load.js';
import { hasConfig, type ProjectOptions } from '../project/locate.js';
import { ignoredPaths } from '../sources/git/run.js';

export interface Diagnosis {
  readonly code: string;
  readonly skill?: string;
  readonly path: string;
  readonly message: string;
  readonly fix: string;
}

const CODEX_READS = 32 * 1024;

/** For each flaw that the parser names: its code, who misses the skill for it, and the fix. */
const FLAWS: readonly (readonly [RegExp, string, string, string])[] = [
  [/byte order mark|text$/, 'encoding', 'Codex and Gemini skip', 'save it as UTF-8 without a byte order mark'],
  [/YAML/, 'invalid_yaml', 'Copilot and Cline skip', 'put quotes around values that hold ": " or start with a symbol'],
  [/1,024/, 'long_description', 'Copilot and Roo skip', 'shorten the description'],
  [/differs/, 'name_mismatch', 'Roo skips', "set `name` to the folder's name"],
  [/./, 'front_matter', 'agents may skip', 'start the file with ---, name, description and ---'],
];

function checkCopy(copy: SkillCopy, loaded: LoadedProject): Diagnosis[] {
  const { root, home } = copy;
  const [skill, path] = [nameOf(home), `${home}/${SKILL_FILE}`];
  const info = infoOf(copy, loaded, new Map());
  const found: Diagnosis[] = [];
  const report = (code: string, message: string, fix: string): number =>
    found.push({ code, skill, path, message, fix });
  if (parentOf(home) !== root)
    report(
      'nested',
      'it is nested, so Claude Code, Gemini and Cline do not see it',
      `move its folder to ${root}/${skill}`,
    );
  if (loaded.disk.file(path) === 'link')
    report('symlink', 'it is a symlink, which Codex skips', 'replace the link with a copy');
  if (!isValidName(skill))
    report('invalid_name', "its folder's name is not a valid skill name", `rename the folder to ${toValidName(skill)}`);
  if (typeof info === 'string') report('unreadable', info, 'mend the front matter between two --- lines');
  else if (info.innerDashes)
    report(
      'inner_dashes',
      'its description holds "---", so Claude Code does not read the description',
      'write the dashes another way',
    );
  for (const flaw of typeof info === 'string' ? [] : flawsOf(info, skill)) {
    const [, code, who, fix] = FLAWS.find(([pattern]) => pattern.test(flaw)) as (typeof FLAWS)[number];
    report(code, `it has ${flaw}, so ${who} it`, `${fix}, or run \`skills validate --fix ${home}\``);
  }
  return found;
}

/** The folders that an agent lists skills from. */
function foldersOf(agent: Agent, { layout, disk }: LoadedProject): string[] {
  const root = layout.roots.find((candidate) => candidate.agents.includes(agent))?.path ?? '';
  return layout.global
    ? [root]
    : unique([root, disk.realPath(agent.folder), ...(agent.readsShared ? [disk.realPath(SHARED_FOLDER)] : [])]);
}

function checkReach(copies: readonly SkillCopy[], loaded: LoadedProject): Diagnosis[] {
  const { layout, lock, disk } = loaded;
  const flat = groupBy(
    copies.filter(({ root, home }) => parentOf(home) === root && root !== layout.library),
    ({ home }) => nameOf(home),
  );
  const reach = [...flat].flatMap(([skill, group]): Diagnosis[] => {
    const seenBy = (agent: Agent): SkillCopy[] =>
      uniqueBy(
        group.filter(({ root }) => foldersOf(agent, loaded).includes(root)),
        ({ home }) => disk.realPath(home),
      );
    const twice = layout.agents.filter((agent) => seenBy(agent).length > 1);
    const blind = lock.skills.has(skill) ? [] : layout.agents.filter((agent) => seenBy(agent).length === 0);
    const ids = (agents: readonly Agent[]): string => firstFew(agents.map((agent) => agent.id));
    const extra = twice[0] && seenBy(twice[0]).map(({ home }) => home);
    const targets = unique(blind.map((agent) => foldersOf(agent, loaded)[0] ?? ''));
    return [
      ...(extra
        ? [
            {
              code: 'double_listing',
              skill,
              path: extra.at(-1) ?? '',
              message: `${ids(twice)} finds it twice, in ${extra.join(' and ')}`,
              fix: `keep only ${extra[0]}`,
            },
          ]
        : []),
      ...(blind.length > 0
        ? [
            {
              code: 'unseen',
              skill,
              path: group[0].home,
              message: `it is not in the skills folder of ${ids(blind)}`,
              fix: `copy it to ${targets.join(' and ')}, or list its parent folder under \`sources\``,
            },
          ]
        : []),
    ];
  });
  const missing = [...lock.skills].flatMap(([skill, { folders }]) =>
    folders
      .map((folder) => `${folder}/${skill}/${SKILL_FILE}`)
      .filter((path) => disk.kind(path) === 'missing')
      .map((path) => ({
        code: 'missing',
        skill,
        path,
        message: 'it is in the lock, but not on disk',
        fix: 'run `skills sync`',
      })),
  );
  const misspelt = scannedFolders(loaded).flatMap((root) =>
    disk.list(root, FOLDERS).flatMap(({ name: skill }) => {
      const files = disk.list(`${root}/${skill}`, { kinds: ['file'], name: /^skills?\.md$/i }).map(({ name }) => name);
      return files.length > 0 && !files.includes(SKILL_FILE)
        ? {
            code: 'file_name',
            skill,
            path: `${root}/${skill}/${files[0]}`,
            message: `agents look for ${SKILL_FILE}, spelt just so`,
            fix: 'rename the file',
          }
        : [];
    }),
  );
  return [...reach, ...missing, ...misspelt];
}

function checkBlock(path: string, code: string, what: string, { disk }: LoadedProject): Diagnosis[] {
  const bytes = disk.read(path);
  const block = bytes && resultOrError(() => readBlock(bytes, MARKDOWN_MARKERS, path));
  if (block instanceof SkillsError)
    return [{ code: block.code, path, message: block.message.replace(/^\S+ /, ''), fix: block.hint ?? '' }];
  return block ? [] : [{ code, path, message: `${what} is missing`, fix: 'run `skills sync`' }];
}

function checkRouter(loaded: LoadedProject): Diagnosis[] {
  const { disk, layout, project } = loaded;
  if (layout.global) return [];
  if (!hasConfig(project))
    return [
      {
        code: 'config_missing',
        path: project.config,
        message: 'there is no config, and so no router',
        fix: 'run `skills init`',
      },
    ];
  const end = (disk.read(ROUTER_FILE)?.indexOf(MARKDOWN_MARKERS.end) ?? 0) + MARKDOWN_MARKERS.end.length;
  const late = {
    code: 'router_too_late',
    path: ROUTER_FILE,
    message: `the router ends at byte ${end}, and Codex reads only the first ${CODEX_READS}`,
    fix: 'move the block, with its markers, to the top of the file',
  };
  return [
    ...checkBlock(ROUTER_FILE, 'router_missing', 'the router', loaded),
    ...(end > CODEX_READS ? [late] : []),
    ...layout.agents.flatMap(({ id, bridge }) =>
      bridge ? checkBlock(bridge.path, 'bridge_missing', `the bridge that leads ${id} to ${ROUTER_FILE}`, loaded) : [],
    ),
  ];
}

async function checkIgnored(copies: readonly SkillCopy[], { project, lock }: LoadedProject): Promise<Diagnosis[]> {
  const ignored = project.global
    ? new Set()
    : await ignoredPaths(project.root, [project.lock, ...copies.map(({ home }) => `${home}/${SKILL_FILE}`)]);
  const sharesLock = lock.agents.length > 0 && !ignored.has(project.lock);
  const lost = copies.filter(
    ({ root, home }) => ignored.has(`${home}/${SKILL_FILE}`) && !(sharesLock && lock.skills.has(pathBelow(root, home))),
  );
  return [...groupBy(lost, ({ root }) => root)].map(([path, group]) => ({
    code: 'ignored',
    path,
    message: `Git ignores ${firstFew(group.map(({ home }) => nameOf(home)))}, and no committed lock brings ${group.length > 1 ? 'them' : 'it'} to teammates`,
    fix: `stop ignoring ${sharesLock ? 'the whole folder' : `it or ${project.lock}`}; \`gitignore: true\` ignores exactly what sync installs`,
  }));
}

/** Why an agent may not see a skill. It reads only the disk. */
export async function diagnose(
  options: ProjectOptions,
  only: string | undefined,
): Promise<{ findings: Diagnosis[]; skills: number; deferred: string[] }> {
  const loaded = loadNearestOrEmpty(options);
  const { catalog, copies } = scan(loaded, loaded.lock);
  const crowded = listingProblem(
    catalog,
    loaded.layout.roots.map((root) => root.path),
  );
  const all = [
    ...copies.flatMap((copy) => checkCopy(copy, loaded)),
    ...checkReach(copies, loaded),
    ...checkRouter(loaded),
    ...(await checkIgnored(copies, loaded)),
    ...(crowded
      ? [{ code: 'listing_too_large', path: loaded.layout.primary, message: crowded, fix: LISTING_FIX }]
      : []),
  ];
  const names = [
    ...copies.map(({ home }) => nameOf(home)),
    ...loaded.lock.skills.keys(),
    ...all.flatMap((finding) => finding.skill ?? []),
  ];
  if (only !== undefined && !names.includes(only)) {
    throw new SkillsError(
      'skill_not_found',
      `no agent's folder holds a skill called "${only}"`,
      `${didYouMean(only, names)}\`skills list --available\` says why a skill is not installed.`,
    );
  }
  const asked = catalog.skills.filter(({ name }) => only === undefined || name === only);
  return {
    findings: all.filter(({ skill }) => only === undefined || skill === undefined || skill === only),
    skills: asked.length,
    deferred: asked.filter(({ tier }) => tier === 'deferred').map(({ name }) => name),
  };
}
