import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { unique, valueAt } from '../base/collections.js';
import { packageRoot } from '../base/package.js';
import { oneLine, parseJson, printable, shorten } from '../base/text.js';
import { installedFiles } from '../installed/files.js';
import { readRecords } from '../installed/records.js';
import { loadProject } from '../project/load.js';
import type { Project } from '../project/locate.js';
import { baseInLock } from '../project/lock/lock.js';

/** The hook is registered with a limit of ten seconds, and must answer well within it. */
const TIME_LIMIT_MS = 6000;
const MAX_REASON_LENGTH = 300;

/** Whether a locked file is missing, or Git has moved the lock and left the ignored files behind. An edit is neither. */
async function isBehindLock(project: Project): Promise<boolean> {
  const loaded = loadProject(project);
  const { lock, config } = loaded;
  if (!config.hooks) return false;
  const { classify, recordedPaths } = installedFiles(loaded, (await readRecords(loaded)).written);
  return unique([...lock.files.keys(), ...recordedPaths]).some((path) => {
    const { state, base } = classify(path);
    if (state === 'missing') return lock.files.has(path);
    return (state === 'ours' || (state === 'edited' && lock.files.has(path))) && base !== baseInLock(lock, path);
  });
}

/** Gives the sync's JSON, or `undefined` at the time limit. The sync then goes on by itself, since a first fetch may be long. */
function syncWithinLimit({ root }: Project): Promise<unknown> {
  const command = [join(packageRoot(), 'bin', 'skills.cjs'), 'sync', '--locked', '--json'];
  const child = spawn(process.execPath, command, {
    cwd: root,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  const chunks: Buffer[] = [];
  child.stdout.on('data', (chunk) => chunks.push(chunk));
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      child.stdout.destroy();
      child.unref();
      resolve(undefined);
    }, TIME_LIMIT_MS);
    child.on('error', reject).on('close', () => {
      clearTimeout(timer);
      resolve(parseJson(Buffer.concat(chunks).toString()) ?? {});
    });
  });
}

function reasonOf(result: unknown): string {
  const notices = valueAt(result, 'notices');
  const problem =
    valueAt(result, 'error') ?? (Array.isArray(notices) ? notices.find(({ level }) => level === 'error') : undefined);
  return shorten(printable(oneLine(String(valueAt(problem, 'message') ?? 'it gave no reason'))), MAX_REASON_LENGTH);
}

/** Installs the locked skills if this checkout lacks them. It gives what to tell the agent, or nothing if all was in place. */
export async function prepareCheckout(project: Project): Promise<string | undefined> {
  if (!(await isBehindLock(project))) return undefined;
  const result = await syncWithinLimit(project);
  if (result === undefined)
    return "This project's skills are missing or out of date, and are being installed now. If a skill's file is not there yet, look again shortly, or run `skillsrc sync`.";
  if (valueAt(result, 'ok') === true)
    return "This project's skills have just been installed. The Skills section of AGENTS.md says how to find them.";
  return `This project's skills are missing or out of date, and \`skillsrc sync --locked\` failed: ${reasonOf(result).replace(/\.$/, '')}. Tell the user to run \`skillsrc sync\`.`;
}
