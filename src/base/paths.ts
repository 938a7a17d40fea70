import { dirname, relative, sep } from 'node:path';

// Paths inside a project or a source use "/" on every platform, and '' is the root.

export function joinPath(folder: string, name: string): string {
  return folder && name ? `${folder}/${name}` : folder || name;
}

export function parentOf(path: string): string {
  const slash = path.lastIndexOf('/');
  return slash > 0 ? path.slice(0, slash) : '';
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The folders above a path, nearest first, without the root. */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let folder = parentOf(path); folder; folder = parentOf(folder)) ancestors.push(folder);
  return ancestors;
}

export function isWithin(folder: string, path: string): boolean {
  return folder === '' || path === folder || (path.startsWith(folder) && path[folder.length] === '/');
}

/** The part of a path below a folder that holds it. */
export function pathBelow(folder: string, path: string): string {
  return folder ? path.slice(folder.length + 1) : path;
}

/** The path from a folder to a target. Neither may hold a "." or empty part, or a ".." anywhere but at its start. */
export function relativePath(fromFolder: string, to: string): string {
  let commonFolder = fromFolder;
  let stepsUp = '';
  for (; !isWithin(commonFolder, to); commonFolder = parentOf(commonFolder)) stepsUp += '../';
  return (stepsUp + pathBelow(commonFolder, to)).replace(/\/$/, '') || '.';
}

/** Writes a path of this machine with "/". */
export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}

/** Turns an absolute path of this machine into one that is relative to a root and uses "/". */
export function portablePath(root: string, absolute: string): string {
  return withSlashes(relative(root, absolute));
}

export function leavesRoot(path: string): boolean {
  return /^(\.\.(\/|$)|\/|[a-z]:)/i.test(path);
}

/** Whether Windows takes this name for a device. */
export function isReservedName(name: string): boolean {
  return /^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(\.|$)/i.test(name);
}

/** Nearly all paths match this, which spares them the slower checks of each part. */
const PLAINLY_SAFE = /^(?:(?!con|prn|aux|nul|com\d|lpt\d)[\w-]{1,80}(?:\.\w{1,20})?(?:\/(?!$)|$))+$/i;

/** Says why a relative path cannot be written safely on every platform, if it cannot. */
export function pathProblem(path: string): string | undefined {
  if (PLAINLY_SAFE.test(path)) return undefined;
  for (const part of path.split('/')) {
    if (part === '' || part === '.' || part === '..' || part.includes('\\')) return 'escapes its folder';
    // HFS+ ignores these code points, and NTFS knows .git as git~1.
    if (/^(\.git|git~1)$/i.test(part.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, ''))) {
      return 'is inside .git';
    }
    // biome-ignore lint/suspicious/noControlCharactersInRegex: Windows forbids them in names
    if (/[\x00-\x1f<>:"|?*]|[. ]$/.test(part) || isReservedName(part)) return 'is a name that Windows reserves';
    // A UTF-16 unit takes at most three bytes, so a name of up to 85 need not be measured.
    if (part.length > 85 && Buffer.byteLength(part) > 255) return 'has a name of over 255 bytes';
  }
  return undefined;
}

/** Folds case and Unicode form. Two paths that fold to the same text are one file on macOS and Windows. */
export function foldPath(path: string): string {
  return path.normalize('NFC').toLowerCase();
}

/** A path as the user sees it: relative if it is inside the root, and otherwise absolute. */
export function displayPath(root: string, absolute: string): string {
  const path = portablePath(root, absolute);
  return leavesRoot(path) ? absolute.replaceAll(sep, '/') : path;
}

/** An absolute folder and all those above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}
