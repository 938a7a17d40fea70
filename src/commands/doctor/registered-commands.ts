import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { groupBy, memoized, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { jsonAt } from '../../base/json-edit.js';
import { VERSION } from '../../base/package.js';
import { firstFew } from '../../base/text.js';
import { PACKAGE_NAME } from '../../project/launcher.js';
import type { LoadedProject } from '../../project/load.js';
import { type KnownForm, SERVER_COMMANDS } from '../../sync/generate/command-lines.js';
import {
  commandFormOf,
  type Registration,
  registrationsOf,
  runsSkillsrc,
  settingsFilesOf,
} from '../../sync/generate/registrations.js';
import { handlerFormOf, handlersIn } from '../../sync/generate/settings-json.js';
import type { Diagnosis } from './diagnosis.js';

// Only a command that a sync writes is ever started. Any other is text from a repository, which may be a stranger's.

const START_TIMEOUT_MS = 15_000;
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'doctor', version: VERSION } },
});

/** An agent's environment, which lacks what `npx`, `pnpm exec` or `yarn run` has added to ours. */
function agentEnvironment(): NodeJS.ProcessEnv {
  const { NODE_OPTIONS: _options, NODE_PATH: _modules, BERRY_BIN_FOLDER: yarnFolder, ...env } = process.env;
  const isAdded = (folder: string): boolean => folder === yarnFolder || /node_modules[\\/]\.bin[\\/]?$/.test(folder);
  const pathKey = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = env[pathKey]?.split(delimiter) ?? [];
  return { ...env, [pathKey]: folders.filter((folder) => !isAdded(folder)).join(delimiter) };
}

/** Runs a line in the system's shell, and tells whether it prints the expected answer in time. */
function answers(commandLine: string, input: string, expected: RegExp, cwd: string): Promise<boolean> {
  const child = spawn(commandLine, {
    cwd,
    env: agentEnvironment(),
    shell: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    windowsHide: true,
  });
  return new Promise((resolve) => {
    const finish = (hasAnswered: boolean): void => {
      clearTimeout(timer);
      for (const stream of [child.stdin, child.stdout]) stream.destroy();
      child.kill();
      resolve(hasAnswered);
    };
    const timer = setTimeout(finish, START_TIMEOUT_MS, false);
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (expected.test(output)) finish(true);
    });
    child.on('error', () => finish(false)).on('close', () => finish(false));
    child.stdin.on('error', () => undefined).write(input);
  });
}

/** A hook succeeds in silence even if its program is missing, so it is asked for its version. */
function hookStarts(command: string, cwd: string): Promise<boolean> {
  return answers(command.replace(/ hook \w+/, '$& --version'), '', /^\d+\.\d+\.\d+/m, cwd);
}

function serverStarts(form: KnownForm, cwd: string): Promise<boolean> {
  const words = SERVER_COMMANDS[form].map((word) => (word.includes('(') ? `"${word}"` : word));
  return answers(words.join(' '), `${INITIALIZE}\n`, /"serverInfo"/, cwd);
}

/** The form of our command in a settings file. `changed` stands for a command of the user's that runs skillsrc. */
function formIn(path: string, registration: Registration, disk: Disk): KnownForm | 'changed' | undefined {
  const text = decode(disk.readOrEmpty(path));
  if (registration.kind === 'hooks') {
    const handlers = handlersIn(text, registration).filter(({ value }) => runsSkillsrc(value, 'hook'));
    const [form] = handlers.flatMap((handler) => handlerFormOf(handler, registration) ?? []);
    return form ?? (handlers.length > 0 ? 'changed' : undefined);
  }
  try {
    const entry = path.endsWith('.toml')
      ? valueAt(parseToml(text), ...registration.path)
      : jsonAt(text, registration.path);
    return entry === undefined ? undefined : (commandFormOf(entry, registration) ?? 'changed');
  } catch {
    // An agent finds no entry in a file that is not valid TOML.
    return undefined;
  }
}

function diagnosisOf(path: string, { kind }: Registration, form: ReturnType<typeof formIn>): Diagnosis {
  const entry = kind === 'hooks' ? 'the hook' : 'the MCP server';
  if (form === undefined)
    return { code: 'command_missing', path, message: `${entry} is not registered`, fix: 'run `skills sync`' };
  if (form === 'changed') {
    const message = `${entry} has a command of your own, which was not tried`;
    return { code: 'command_not_tried', path, message, fix: 'run it yourself, or delete the entry and sync' };
  }
  const [cause, fix] = form.endsWith('on-path')
    ? [
        `\`${PACKAGE_NAME}\` is not on an agent's PATH`,
        `install ${PACKAGE_NAME} globally, or add it to package.json and run \`skills sync\``,
      ]
    : [
        `Node cannot load the project's own ${PACKAGE_NAME}`,
        "install the project's dependencies, then run `skills sync`",
      ];
  return { code: 'command_fails', path, message: `${entry} does not start, because ${cause}`, fix };
}

/** Starts each registered hook and MCP server as an agent would. Files with the same fault share one diagnosis. */
export async function checkRegisteredCommands({
  lock,
  disk,
}: Pick<LoadedProject, 'lock' | 'disk'>): Promise<Diagnosis[]> {
  const serverStartsOnce = memoized((form: KnownForm) => serverStarts(form, disk.root));
  const check = async (registration: Registration, path: string): Promise<Diagnosis[]> => {
    const form = formIn(path, registration, disk);
    if (form === undefined || form === 'changed') return [diagnosisOf(path, registration, form)];
    const starts =
      registration.kind === 'hooks' ? hookStarts(registration.commands[form], disk.root) : serverStartsOnce(form);
    return (await starts) ? [] : [diagnosisOf(path, registration, form)];
  };
  const checks = registrationsOf()
    .filter(({ key }) => lock.registered.includes(key))
    .flatMap((registration) => settingsFilesOf(disk, registration.file).map((path) => check(registration, path)));
  const byMessage = groupBy((await Promise.all(checks)).flat(), ({ message }) => message);
  return Array.from(byMessage.values(), ([first, ...others]) =>
    others.length > 0
      ? {
          ...first,
          message: `${first.message} (also in ${firstFew(
            others.map(({ path }) => path),
            8,
          )})`,
        }
      : first,
  );
}
