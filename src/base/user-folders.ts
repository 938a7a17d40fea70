import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { SkillsError } from './errors.js';
import { leavesRoot, portablePath } from './paths.js';

// These are the folders that the env-paths package would choose. That package reads the home folder when it is
// imported, so that even `--help` fails without one, and it accepts a relative path from a variable.

interface UserFolder {
  /** The XDG variable that moves the folder. It is honoured on every platform. */
  readonly variable: string;
  /** The default places on Linux and macOS are below the home folder. */
  readonly linux: string;
  readonly macos: string;
  /** The default place on Windows is below AppData. */
  readonly windows: readonly [appData: 'Local' | 'Roaming', subfolder: string];
}

const USER_FOLDERS = {
  cache: { variable: 'XDG_CACHE_HOME', linux: '.cache', macos: 'Library/Caches', windows: ['Local', 'Cache'] },
  state: {
    variable: 'XDG_STATE_HOME',
    linux: '.local/state',
    macos: 'Library/Application Support',
    windows: ['Local', 'Data'],
  },
  config: {
    variable: 'XDG_CONFIG_HOME',
    linux: '.config',
    macos: 'Library/Preferences',
    windows: ['Roaming', 'Config'],
  },
} as const satisfies Record<string, UserFolder>;

type Purpose = keyof typeof USER_FOLDERS;

const HOME_VARIABLE = process.platform === 'win32' ? 'USERPROFILE' : 'HOME';

/** An empty or relative value is ignored, since it would lead into whatever folder the command was started in. */
function ifAbsolute(path: string | undefined): string | undefined {
  return path && isAbsolute(path) ? path : undefined;
}

export function findHomeFolder(): string | undefined {
  try {
    return ifAbsolute(homedir());
  } catch {
    // The variable is unset, and the system has no record of this user, as is common in containers.
    return undefined;
  }
}

function noHome(neededFor: string, variables: string): SkillsError {
  const message = `there is no home folder for ${neededFor}, because ${HOME_VARIABLE} is not set to an absolute path`;
  return new SkillsError('home_missing', message, `set ${variables} to a folder that you can write to.`);
}

/** The user's home folder. If there is none, the error says what it was `neededFor`. */
export function homeFolder(neededFor: string): string {
  const home = findHomeFolder();
  if (!home) throw noHome(neededFor, HOME_VARIABLE);
  return home;
}

function findUserFolder(purpose: Purpose): string | undefined {
  const { variable, linux, macos, windows } = USER_FOLDERS[purpose];
  const moved = ifAbsolute(process.env[variable]);
  if (moved) return join(moved, 'skillsrc');
  const home = findHomeFolder();
  if (process.platform === 'win32') {
    const [appData, subfolder] = windows;
    const chosen = ifAbsolute(appData === 'Local' ? process.env.LOCALAPPDATA : process.env.APPDATA);
    const base = chosen ?? (home && join(home, 'AppData', appData));
    return base && join(base, 'skillsrc', subfolder);
  }
  return home && join(home, process.platform === 'darwin' ? macos : linux, 'skillsrc');
}

function variablesFor(purpose: Purpose): string {
  return `${HOME_VARIABLE} or ${USER_FOLDERS[purpose].variable}`;
}

function userFolder(purpose: Purpose): string {
  const folder = findUserFolder(purpose);
  if (!folder) throw noHome(`skillsrc's ${purpose}`, variablesFor(purpose));
  return folder;
}

/** Holds downloads and remembered results. Deleting it is always safe. */
export function cacheFolder(...parts: string[]): string {
  return join(userFolder('cache'), ...parts);
}

/** Holds backups, approvals, statistics, and the skills that the hook has named in each conversation. */
export function stateFolder(...parts: string[]): string {
  return join(userFolder('state'), ...parts);
}

/** Holds the config and the lock of the user-wide setup. */
export function configFolder(): string {
  return userFolder('config');
}

/** The hint for a failed read or write, if its path lies in one of these folders. */
export function userFolderHint(path: string): string | undefined {
  for (const purpose of Object.keys(USER_FOLDERS) as Purpose[]) {
    const folder = findUserFolder(purpose);
    if (!folder || leavesRoot(portablePath(folder, path))) continue;
    return `skillsrc keeps its ${purpose} in ${folder}. Check that you can write there and that there is free space, or set ${variablesFor(purpose)} to another folder.`;
  }
  return undefined;
}
