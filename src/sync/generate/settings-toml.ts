import { parse as parseValues, TomlError } from 'smol-toml';
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { valueAt } from '../../base/collections.js';
import { decode, encodeLike } from '../../base/encoding.js';
import { toLf } from '../../base/text.js';
import { COMMENT_MARKERS, readBlock, withBlock, withoutBlock, withoutMarkers } from '../../indexes/managed-block.js';
import type { CommandForm } from '../../project/launcher.js';
import { cannotEdit } from './cannot-write.js';
import { isEarlierForm, KNOWN_FORMS, type KnownForm } from './command-lines.js';
import { anyServerRunsSkillsrc, commandFormOf, type ServerRegistration, type SettingsEdit } from './registrations.js';

// A new table is written between markers, but the markers do not say what is ours. To TOML they are only comments:
// a key after the end marker is still in our table, and an editor may put another table between the two.

interface TomlFile {
  readonly text: string;
  readonly tree: AST.TOMLProgram;
  readonly data: unknown;
}

/** A table header or a `key = value`, with all the keys that lead to it. */
interface Statement {
  readonly path: readonly (string | number)[];
  readonly range: Range;
  readonly value?: AST.TOMLContentNode;
}

type Range = readonly [start: number, end: number];

interface Replacement {
  readonly range: Range;
  readonly text: string;
}

interface InvalidToml {
  readonly invalidLine: number;
}

/**
 * One parser gives the positions, and another the values. The first can give values too, but it would let a table
 * named `__proto__` change every object in this process.
 */
function parse(bytes: Buffer | undefined): TomlFile | InvalidToml {
  const text = bytes ? decode(bytes) : '';
  try {
    const data = parseValues(text, { integersAsBigInt: 'asNeeded' });
    return { text, data, tree: parseTOML(text, { tomlVersion: '1.1' }) };
  } catch (error) {
    if (error instanceof TomlError) return { invalidLine: error.line };
    if (error instanceof ParseError) return { invalidLine: error.lineNumber };
    throw error;
  }
}

function isValid(toml: TomlFile | InvalidToml): toml is TomlFile {
  return 'tree' in toml;
}

function keyValueStatement(parentPath: Statement['path'], { key, range, value }: AST.TOMLKeyValue): Statement {
  return { path: [...parentPath, ...getStaticTOMLValue(key)], range, value };
}

/** Lists the statements that make up our entry, its sub-tables included, wherever they stand in the file. */
function statementsOf({ tree }: TomlFile, server: ServerRegistration): Statement[] {
  const statements = tree.body[0].body.flatMap((node): Statement[] => {
    if (node.type === 'TOMLKeyValue') return [keyValueStatement([], node)];
    const header: Statement = { path: node.resolvedKey, range: [node.range[0], node.key.range[1]] };
    return [header, ...node.body.map((keyValue) => keyValueStatement(node.resolvedKey, keyValue))];
  });
  return statements.filter(({ path }) => server.path.every((key, index) => path[index] === key));
}

/** Finds the value of one of our entry's own keys, also where the entry is an inline table. */
function valueNode(toml: TomlFile, server: ServerRegistration, key: string): AST.TOMLContentNode | undefined {
  return statementsOf(toml, server)
    .flatMap((statement) =>
      statement.value?.type === 'TOMLInlineTable'
        ? statement.value.body.map((keyValue) => keyValueStatement(statement.path, keyValue))
        : statement,
    )
    .find(({ path }) => path.length === server.path.length + 1 && path.at(-1) === key)?.value;
}

/** Applies replacements that do not overlap. */
function replaceRanges(text: string, replacements: readonly Replacement[]): string {
  return [...replacements]
    .sort((a, b) => b.range[0] - a.range[0])
    .reduce((result, { range, text }) => result.slice(0, range[0]) + text + result.slice(range[1]), text);
}

function tableText(server: ServerRegistration, form: KnownForm): string {
  const lines = Object.entries(server.entries[form]).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  return [`[${server.path.join('.')}]`, ...lines].join('\n');
}

function isOurTableText(text: string | undefined, server: ServerRegistration): boolean {
  return KNOWN_FORMS.some((form) => tableText(server, form) === text);
}

function addTable(bytes: Buffer | undefined, server: ServerRegistration, form: CommandForm, file: string): Buffer {
  // Markers that are left from an earlier table may stand around text of the user's, which a new block would replace.
  const unmarked = bytes && withoutMarkers(bytes, COMMENT_MARKERS, file);
  const result = withBlock(unmarked, tableText(server, form), COMMENT_MARKERS, file);
  if (!isValid(parse(result))) throw cannotEdit(file, `"${server.path[0]}" cannot take another table`);
  return result;
}

/** Changes the program and the arguments before the last. The list is not rewritten, since it may hold comments. */
function switchCommand(toml: TomlFile, server: ServerRegistration, form: CommandForm): string {
  const { command, args = [] } = server.entries[form];
  const commandNode = valueNode(toml, server, 'command');
  const argsNode = valueNode(toml, server, 'args');
  const oldArgs = argsNode?.type === 'TOMLArray' ? argsNode.elements : [];
  const [firstArg, lastArg] = [oldArgs[0], oldArgs.at(-1)];
  if (!commandNode || !firstArg || !lastArg) return toml.text;
  const leadingTokens = toml.tree.tokens.filter(
    ({ range: [start] }) => start >= firstArg.range[0] && start < lastArg.range[0],
  );
  const newLeadingArgs = args.slice(0, -1).map((arg) => `${JSON.stringify(arg)},`);
  return replaceRanges(toml.text, [
    { range: commandNode.range, text: JSON.stringify(command) },
    ...leadingTokens.map(({ range }) => ({ range, text: '' })),
    { range: [lastArg.range[0], lastArg.range[0]], text: newLeadingArgs.join('') },
  ]);
}

function wholeLines(text: string, [start, end]: Range): Range {
  const lineEnd = text.indexOf('\n', end);
  return [text.lastIndexOf('\n', start) + 1, lineEnd === -1 ? text.length : lineEnd + 1];
}

/**
 * Every key and sub-table of the entry goes, because Codex rejects a server that has settings but no command.
 * Other tables stay, and so do comments that have a line to themselves.
 */
function removeTable(bytes: Buffer, toml: TomlFile, server: ServerRegistration, file: string): SettingsEdit<Buffer> {
  const ranges = statementsOf(toml, server).map(({ range }) => wholeLines(toml.text, range));
  const removedText = toLf(ranges.map((range) => toml.text.slice(...range)).join('')).trim();
  const remainingText = replaceRanges(
    toml.text,
    ranges.map((range) => ({ range, text: '' })),
  );
  const hasMarkers = readBlock(bytes, COMMENT_MARKERS, file) !== undefined;
  return {
    content: withoutMarkers(encodeLike(bytes, remainingText, file), COMMENT_MARKERS, file),
    dropsUserText: ranges.length > 0 && !(hasMarkers && isOurTableText(removedText, server)),
  };
}

/** Where the user has written a table of the same name beside our unchanged block, the block gives way. */
function withoutDuplicateBlock(bytes: Buffer, server: ServerRegistration, file: string): Buffer {
  if (!isOurTableText(readBlock(bytes, COMMENT_MARKERS, file), server) || isValid(parse(bytes))) return bytes;
  const without = withoutBlock(bytes, COMMENT_MARKERS, file);
  const toml = parse(without);
  return without && isValid(toml) && valueAt(toml.data, ...server.path) ? without : bytes;
}

/** Adds or updates our server in a TOML file, or removes it if `form` is `undefined`. */
export function editTomlSettings(
  original: Buffer | undefined,
  server: ServerRegistration,
  form: CommandForm | undefined,
  file: string,
): SettingsEdit<Buffer> {
  const bytes = original && withoutDuplicateBlock(original, server, file);
  const toml = parse(bytes);
  if (!isValid(toml)) throw cannotEdit(file, `line ${toml.invalidLine} is not valid TOML`);
  const entry = valueAt(toml.data, ...server.path);
  // An entry inside an inline table of all the servers has no lines of its own. We never write one like that.
  const currentForm = statementsOf(toml, server).length > 0 ? commandFormOf(entry, server) : undefined;

  if (form) {
    if (entry === undefined) return { content: addTable(bytes, server, form, file) };
    if (currentForm === undefined || currentForm === form) return { content: bytes };
    return {
      content: encodeLike(bytes, switchCommand(toml, server, form), file),
      upgradesCommand: isEarlierForm(currentForm),
    };
  }
  const isUsersEntry = entry !== undefined && currentForm === undefined;
  const edit = bytes && !isUsersEntry ? removeTable(bytes, toml, server, file) : { content: bytes };
  const remaining = parse(edit.content);
  return { ...edit, stillRuns: isValid(remaining) && anyServerRunsSkillsrc(remaining.data, server) };
}
