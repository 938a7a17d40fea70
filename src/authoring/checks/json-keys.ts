import { isRecord, valueAt } from '../../base/collections.js';
import type { Disk } from '../../base/disk.js';
import { decode } from '../../base/encoding.js';
import { resultOrError, SkillsError } from '../../base/errors.js';
import { joinPath } from '../../base/paths.js';
import { closest } from '../../base/suggest.js';
import { parseLenientJson } from '../../model/metadata.js';
import { NEEDS_KEYS } from '../../model/needs.js';
import type { AuthoredFolder } from '../authored-folder.js';
import { EVALS_FILE } from '../evals-file.js';
import { findLine, type Problem } from '../problem.js';
import { adviceOnKey, type KnownKeys } from './keys.js';

/** The sections of `metadata.json` whose entries are maps, with the keys that skillsrc reads in each entry. */
const METADATA_ENTRIES: Readonly<Record<string, KnownKeys>> = {
  dependency_rules: { keys: NEEDS_KEYS },
  categories: { keys: ['version', 'last_updated', 'tag_prefix', 'token_metrics', 'description'], isShared: true },
};
const EVALS: KnownKeys = { keys: ['should_trigger', 'should_not_trigger', 'evals'], isShared: true };

interface JsonFile {
  readonly file: string;
  readonly text: string;
  readonly json: unknown;
}

/** A file that cannot be parsed counts as having no keys, because `eval` and the `metadata` rule report such a file. */
function readJson(disk: Disk, file: string): JsonFile {
  const bytes = disk.read(file) ?? Buffer.from('{}');
  const json = resultOrError(() => parseLenientJson(bytes));
  return { file, text: decode(bytes), json: json instanceof SkillsError ? undefined : json };
}

function keysOf(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value).filter((key) => !key.startsWith('_comment')) : [];
}

function checkMap({ file, text, json }: JsonFile, path: readonly string[], { keys, isShared }: KnownKeys): Problem[] {
  const place = path.length > 0 ? ` in ${path.join('.')}` : '';
  return keysOf(valueAt(json, ...path))
    .filter((key) => !keys.includes(key) && (!isShared || closest(key, keys)))
    .map((key) => ({
      level: 'warning',
      rule: 'unknown-key',
      file,
      line: findLine(text, ...[...path, key].map((name) => `"${name}"`)),
      message: `the key "${key}"${place} has no effect; ${adviceOnKey(key, keys)}`,
      subject: [...path, key].join('.'),
    }));
}

function checkMetadataKeys(metadata: JsonFile): Problem[] {
  return Object.entries(METADATA_ENTRIES).flatMap(([section, known]) =>
    keysOf(valueAt(metadata.json, section)).flatMap((name) => checkMap(metadata, [section, name], known)),
  );
}

/** Finds misspelt keys in `metadata.json` and in the skills' evals. */
export function checkJsonKeys({ disk, contents, skills, metadataError }: AuthoredFolder): Problem[] {
  return [
    ...(contents.metadata && !metadataError ? checkMetadataKeys(readJson(disk, contents.metadata.path)) : []),
    ...skills.flatMap(({ path }) => checkMap(readJson(disk, joinPath(path, EVALS_FILE)), [], EVALS)),
  ];
}
