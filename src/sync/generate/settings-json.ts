import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt } from '../../base/collections.js';
import { decodeForParsing, encodeLike } from '../../base/encoding.js';
import {
  countComments,
  insertJson,
  isJsonObject,
  isRepeatedKey,
  type JsonPath,
  jsonAt,
  removeJson,
  replaceJson,
} from '../../base/json-edit.js';
import { toLf } from '../../base/text.js';
import type { CommandForm } from '../../project/launcher.js';
import { cannotEdit } from './cannot-write.js';
import { isEarlierForm, KNOWN_FORMS, type KnownForm } from './command-lines.js';
import {
  anyServerRunsSkillsrc,
  commandFormOf,
  type HookEvent,
  type HookRegistration,
  type Registration,
  runsSkillsrc,
  type ServerRegistration,
  type SettingsEdit,
} from './registrations.js';

/** Cursor and Copilot require a version in a hooks file, so a file that we create starts like this. */
const EMPTY_FLAT_HOOKS = '{\n  "version": 1\n}\n';

function valueIn(text: string | undefined, path: JsonPath): unknown {
  return text === undefined ? undefined : jsonAt(text, path);
}

function insert(text: string | undefined, path: JsonPath, value: unknown, file: string): string {
  if (text === undefined) {
    const document = path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
    return `${JSON.stringify(document, null, 2)}\n`;
  }
  const result = insertJson(text, path, value);
  if (result === undefined) throw cannotEdit(file, `"${path[0]}" has an unexpected shape`);
  return result;
}

/** Puts other words before the last word of a list. The list is not rewritten, since it may hold comments. */
function replaceLeadingWords(text: string, path: JsonPath, words: readonly string[], file: string): string {
  const oldCount = (jsonAt(text, path) as unknown[]).length - 1;
  let result = text;
  for (let count = 0; count < oldCount; count++) result = removeJson(result, [...path, 0]) ?? result;
  return words.slice(0, -1).reduceRight((edited, word) => insert(edited, [...path, 0], word, file), result);
}

function addServer(text: string | undefined, server: ServerRegistration, form: CommandForm, file: string): string {
  const current = valueIn(text, server.path);
  if (text === undefined || current === undefined) return insert(text, server.path, server.entries[form], file);
  const currentForm = commandFormOf(current, server);
  if (currentForm === undefined || currentForm === form) return text;
  const { command, args = [] } = server.entries[form];
  if (typeof command !== 'string') return replaceLeadingWords(text, [...server.path, 'command'], command, file);
  const withCommand = replaceJson(text, [...server.path, 'command'], command);
  return replaceLeadingWords(withCommand, [...server.path, 'args'], args, file);
}

/** The whole entry goes, because an agent rejects a server that has settings but no command. */
function removeServer(text: string, server: ServerRegistration): SettingsEdit<string> {
  const current = jsonAt(text, server.path);
  const form = commandFormOf(current, server);
  const content = form ? removeJson(text, server.path) : text;
  return {
    content,
    dropsUserText: form !== undefined && !isDeepStrictEqual(current, server.entries[form]),
    stillRuns: anyServerRunsSkillsrc(valueIn(content, []), server),
  };
}

/** One command in a hooks file, ours or the user's. */
interface Handler {
  readonly event: string;
  readonly path: JsonPath;
  readonly value: unknown;
  /** The handler's own matcher, or that of its group. */
  readonly matcher: unknown;
  /** The group around the handler, if the handler is its only one. The group then goes with it. */
  readonly ownGroup?: { readonly path: JsonPath; readonly value: unknown };
}

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function eventsIn(text: string | undefined): [name: string, items: unknown][] {
  const events = valueIn(text, ['hooks']);
  return isRecord(events) ? Object.entries(events) : [];
}

/** Lists the handlers of every event, since the user may have copied ours to an event that we do not use. */
export function handlersIn(text: string | undefined, { flat }: HookRegistration): Handler[] {
  return eventsIn(text).flatMap(([event, items]) =>
    asArray(items).flatMap((item, itemIndex): Handler[] => {
      const itemPath = ['hooks', event, itemIndex];
      const matcher = valueAt(item, 'matcher');
      if (flat) return [{ event, matcher, path: itemPath, value: item }];
      const handlers = asArray(valueAt(item, 'hooks'));
      const ownGroup = handlers.length === 1 ? { path: itemPath, value: item } : undefined;
      return handlers.map((value, index) => ({ event, matcher, path: [...itemPath, 'hooks', index], value, ownGroup }));
    }),
  );
}

/** Finds the form of our command that a handler runs. The user's own command gives `undefined`. */
export function handlerFormOf({ value }: Handler, { commands }: HookRegistration): KnownForm | undefined {
  return KNOWN_FORMS.find((form) => valueAt(value, 'command') === commands[form]);
}

function newHandler({ commands, timeout, flat }: HookRegistration, { matcher }: HookEvent, form: KnownForm): object {
  const command = commands[form];
  if (!flat) return { type: 'command', command, timeout };
  return { ...(flat.type && { type: flat.type }), ...(matcher && { matcher }), command, [flat.timeoutKey]: timeout };
}

/** What we put into an event's list: the handler itself in a flat file, and otherwise a group around it. */
function newItem(hooks: HookRegistration, event: HookEvent, form: KnownForm): object {
  const handler = newHandler(hooks, event, form);
  return hooks.flat ? handler : { ...(event.matcher && { matcher: event.matcher }), hooks: [handler] };
}

/** Finds the event that a handler is for. Two may have one name, and only the matcher then tells the one for `stats`. */
function eventOf({ event: name, matcher }: Handler, { events }: HookRegistration): HookEvent | undefined {
  const named = events.filter((event) => event.name === name);
  return named.find((event) => event.matcher === matcher) ?? named.find(({ isForStats }) => !isForStats);
}

/**
 * Whether a handler, with its group if it has its own, is exactly as we write it, so removing it loses no user text.
 */
function isUnchanged(handler: Handler, hooks: HookRegistration): boolean {
  const { value, ownGroup } = handler;
  const event = eventOf(handler, hooks);
  if (!event) return false;
  return KNOWN_FORMS.some((form) =>
    ownGroup
      ? isDeepStrictEqual(ownGroup.value, newItem(hooks, event, form))
      : isDeepStrictEqual(value, newHandler(hooks, event, form)),
  );
}

function covers(handler: Handler, event: HookEvent, hooks: HookRegistration): boolean {
  const hasOwnName = hooks.events.every((other) => other === event || other.name !== event.name);
  return hasOwnName ? handler.event === event.name : eventOf(handler, hooks) === event;
}

function addHooks(
  text: string | undefined,
  hooks: HookRegistration,
  form: CommandForm,
  file: string,
): string | undefined {
  const handlers = handlersIn(text, hooks);
  let result = text ?? (hooks.flat ? EMPTY_FLAT_HOOKS : undefined);
  for (const { path } of handlers.filter((handler) => handlerFormOf(handler, hooks)))
    result &&= replaceJson(result, [...path, 'command'], hooks.commands[form]);
  for (const event of hooks.events.filter(({ isForStats }) => hooks.countsLoads || !isForStats)) {
    // A command that the user has changed counts too, or the agent would run the hook twice.
    const isPresent = handlers.some((handler) => covers(handler, event, hooks) && runsSkillsrc(handler.value, 'hook'));
    if (!isPresent) result = insert(result, ['hooks', event.name, 0], newItem(hooks, event, form), file);
  }
  return result;
}

function removeHooks(
  text: string,
  hooks: HookRegistration,
  isUnwanted: (handler: Handler) => boolean,
): SettingsEdit<string> {
  let content: string | undefined = text;
  let dropsUserText = false;
  // Each removal moves the handlers after it, so the search starts again every time.
  while (content !== undefined) {
    const handler: Handler | undefined = handlersIn(content, hooks).find(
      (candidate) => handlerFormOf(candidate, hooks) && isUnwanted(candidate),
    );
    if (!handler) break;
    dropsUserText ||= !isUnchanged(handler, hooks);
    content = removeJson(content, handler.ownGroup?.path ?? handler.path);
  }
  if (hooks.flat && content !== text && toLf(content ?? '') === EMPTY_FLAT_HOOKS) content = undefined;
  const stillRuns = handlersIn(content, hooks).some(({ value }) => runsSkillsrc(value, 'hook'));
  return { content, dropsUserText, stillRuns };
}

/** A hook that stays registered loses only the handler for `stats`, once that is switched off. */
function removeUnwantedHooks(text: string, hooks: HookRegistration, isRegistered: boolean): SettingsEdit<string> {
  if (!isRegistered) return removeHooks(text, hooks, () => true);
  const isUnwanted = (handler: Handler): boolean => !hooks.countsLoads && eventOf(handler, hooks)?.isForStats === true;
  return { ...removeHooks(text, hooks, isUnwanted), stillRuns: false };
}

function requireEditable(text: string, registration: Registration, file: string): void {
  if (!isJsonObject(text)) throw cannotEdit(file, 'it has a syntax error, or is not a JSON object');
  const paths =
    registration.kind === 'mcp'
      ? [registration.path.slice(0, 1), registration.path]
      : [['hooks'], ...eventsIn(text).map(([event]) => ['hooks', event])];
  const repeated = paths.find((path) => isRepeatedKey(text, path));
  if (repeated) throw cannotEdit(file, `it has the key "${repeated.join('.')}" twice`);
}

function editText(
  text: string | undefined,
  registration: Registration,
  form: CommandForm | undefined,
  file: string,
): SettingsEdit<string> {
  if (form && registration.kind === 'mcp') return { content: addServer(text, registration, form, file) };
  const present = form && registration.kind === 'hooks' ? addHooks(text, registration, form, file) : text;
  if (present === undefined) return { content: undefined };
  const edit =
    registration.kind === 'mcp'
      ? removeServer(present, registration)
      : removeUnwantedHooks(present, registration, form !== undefined);
  const dropsComments = countComments(edit.content ?? '') < countComments(present);
  return { ...edit, dropsUserText: edit.dropsUserText || dropsComments };
}

function hasEarlierCommand(text: string | undefined, registration: Registration): boolean {
  return registration.kind === 'mcp'
    ? isEarlierForm(commandFormOf(valueIn(text, registration.path), registration))
    : handlersIn(text, registration).some((handler) => isEarlierForm(handlerFormOf(handler, registration)));
}

/** Adds or updates a registration in a JSON file, or removes it if `form` is `undefined`. */
export function editJsonSettings(
  bytes: Buffer | undefined,
  registration: Registration,
  form: CommandForm | undefined,
  file: string,
): SettingsEdit<Buffer> {
  const decoded = bytes ? decodeForParsing(bytes, file, 'file_unreadable') : '';
  const text = decoded.trim() === '' ? undefined : decoded;
  if (text !== undefined) requireEditable(text, registration, file);
  const edit = {
    ...editText(text, registration, form, file),
    upgradesCommand: form !== undefined && hasEarlierCommand(text, registration),
  };
  if (edit.content === text) return { ...edit, content: bytes };
  return { ...edit, content: edit.content === undefined ? undefined : encodeLike(bytes, edit.content, file) };
}
