import { resolve } from 'node:path';
import { Disk } from '../base/disk.js';
import { messageOf, SkillsError } from '../base/errors.js';
import type { Watch } from '../base/os/watch.js';
import { didYouMean } from '../base/suggest.js';
import { listOf } from '../base/text.js';
import type { Match, MatchQuery } from '../routing/match.js';
import { applies, gateFailure, type Situation } from '../scopes/availability.js';
import { type SearchFolder, searchFoldersOf } from '../scopes/search-folders.js';
import {
  isManualOnly,
  type LoaderEntry,
  readServedSkills,
  type ServedSkills,
  unlessUnchangedSince,
} from '../scopes/served-skills.js';
import { findSkillFiles } from '../scopes/skill-files.js';
import { type StatisticsView, VIEW_NAMES } from '../statistics/schema.js';
import { BodyCache } from './body-cache.js';
import { changeEvents, newProblemEvents } from './events.js';
import type { Handler, Handlers } from './handlers.js';
import { isDebugEvent, log } from './logging.js';
import type { Matcher } from './matcher.js';
import { checkOptions, checkQuery, type InternalLoaderOptions, SEARCH_FOLDERS, scopePathsOf } from './options.js';
import { formatPrompt } from './prompt.js';
import type {
  CacheStatistics,
  HandlerReport,
  Inventory,
  LoaderEvent,
  LoaderOptions,
  Metrics,
  Skill,
  SkillMetadata,
  Watcher,
} from './types.js';
import { UsageCounter } from './usage.js';

const COMMAND_LINE = /^\s*\/?(\S*)\s*([\s\S]*)$/;

function unknownCommandError(command: string, { loaded, failed }: HandlerReport): SkillsError {
  const suggestion = didYouMean(
    command,
    loaded.flatMap(({ id, commands }) => [id, ...commands]),
  );
  const failures = failed.length > 0 ? `These handlers did not load: ${failed.map(({ id }) => id).join(', ')}.` : '';
  const hint = (suggestion + failures).trim() || undefined;
  return new SkillsError('handler_not_found', `no handler answers to /${command}`, hint);
}

/** Finds skills in three scopes, and loads their bodies and handlers on demand. */
export class SkillLoader {
  readonly #options: InternalLoaderOptions;
  readonly #bodies: BodyCache;
  readonly #usage: UsageCounter | undefined;
  readonly #listeners = new Map<Watch, ((event: LoaderEvent) => void) | undefined>();
  #served: ServedSkills | undefined;
  /** Calls of `initialize` queue behind this promise, so that each compares with the snapshot before it. */
  #initializing: Promise<unknown> = Promise.resolve();
  /** Each skill's hash at the last `initialize`. The snapshot cannot tell, since a load updates its headers. */
  #announcedHashes = new Map<string, string>();
  #handlers: Promise<Handlers> | undefined;
  #matcher: Promise<Matcher> | undefined;

  /** The constructor reads and writes nothing. */
  constructor(options: LoaderOptions = {}) {
    checkOptions(options);
    this.#options = options;
    this.#bodies = new BodyCache(options, (event) => this.#emit(event));
    if (options.database) {
      this.#usage = new UsageCounter(
        options.database,
        () => ({ skills: this.#served?.skills.values() ?? [], metrics: this.getMetrics() }),
        (message) => this.#emit({ event: 'database_failed', message }),
      );
    }
  }

  /** Reads every skill's front matter. Call it again to pick up changes: only changed files are read. */
  initialize(): Promise<Inventory> {
    const inventory = this.#initializing.then(() => this.#refresh());
    this.#initializing = inventory.catch(() => undefined);
    return inventory;
  }

  /** Returns a skill with its body, as the file is now. */
  async loadSkill(id: string): Promise<Skill> {
    const skill = this.#requireSkill(id);
    const body = skill.isHandlerOnly ? Promise.resolve('') : this.#bodies.load(skill);
    const markdown = await body.catch((error: SkillsError) => {
      throw new SkillsError(error.code, `${skill.path}: ${error.message}`, error.hint, error);
    });
    this.#usage?.count(id);
    return { ...this.#describe(skill), markdown };
  }

  /** Returns the available skills whose `applies_to_tasks` and `applies_to_languages` fit, but no manual-only one. */
  findApplicable(situation: Situation = {}): SkillMetadata[] {
    return this.#skillsForModel()
      .filter(({ header }) => !header.applicability || applies(header.applicability, situation))
      .map((skill) => this.#describe(skill));
  }

  /** Returns a block for a system prompt. `bodies` adds the text of the skills whose tier is `always`. */
  async prompt({ bodies = false }: { readonly bodies?: boolean } = {}): Promise<string> {
    const listed = this.#skillsForModel().map((skill) => this.#describe(skill));
    const withBodies = bodies ? listed.filter(({ tier, bodySize }) => tier === 'always' && bodySize > 0) : [];
    return formatPrompt(listed, await Promise.all(withBodies.map(({ id }) => this.loadSkill(id))));
  }

  /** Ranks this loader's skills for a request and some files, as `skills match` does. `loadSkill` takes each `id`. */
  async match(query: MatchQuery): Promise<(Match & { readonly id: string })[]> {
    checkQuery(query);
    const skills = this.#skillsForModel().filter(({ isHandlerOnly }) => !isHandlerOnly);
    this.#matcher ??= import('./matcher.js').then((module) => new module.Matcher());
    return (await this.#matcher).match(skills, query).map((match) => ({ id: match.name, ...match }));
  }

  /** Imports every available skill's handler. A handler that fails or is not approved does not stop the others. */
  async loadHandlers(): Promise<HandlerReport> {
    const report: HandlerReport = { loaded: [], failed: [] };
    const skills = this.#availableSkills().filter((skill) => skill.handler);
    const results = await Promise.allSettled(skills.map(({ id }) => this.#loadHandler(id)));
    for (const [index, result] of results.entries()) {
      const { id } = skills[index] as LoaderEntry;
      if (result.status === 'fulfilled') {
        report.loaded.push({ id, commands: result.value.commands });
      } else {
        const code = result.reason instanceof SkillsError ? result.reason.code : 'handler_failed';
        report.failed.push({ id, code, message: messageOf(result.reason) });
      }
    }
    return report;
  }

  /**
   * Runs `/command args` and returns the handler's result. The command is a skill's id or one of a handler's
   * `commands`.
   */
  async dispatch(line: string): Promise<unknown> {
    const [, command = '', args = ''] = COMMAND_LINE.exec(line) ?? [];
    const id = await this.#skillForCommand(command);
    const handler = await this.#loadHandler(id);
    this.#usage?.count(id);
    try {
      return await handler.handle(args);
    } catch (error) {
      throw new SkillsError(
        'handler_failed',
        `the handler of ${id} failed: ${messageOf(error)}`,
        "check its arguments and its code. With --verbose, `skills run` shows the handler's stack trace.",
        error,
      );
    }
  }

  /** Records, on this machine, that the user has approved a handler's present content. Ask the user first. */
  async approve(id: string): Promise<void> {
    (await this.#openHandlers()).approve(this.#handlerPath(id));
  }

  /** Follows added, changed and removed skills and handlers. It resolves once changes will be seen. */
  async watch(listener?: (event: LoaderEvent) => void): Promise<Watcher> {
    const { watchPaths } = await import('../base/os/watch.js');
    const handlerFiles = async (): Promise<string[]> => (await this.#handlers)?.files() ?? [];
    const refresh = async (): Promise<void> => {
      await this.initialize();
      await this.#reloadHandlers();
      watch.add(await handlerFiles());
    };
    // The lock decides which copy counts as edited, so it is watched along with the folders.
    const paths = this.#searchFolders().flatMap(({ root, installation }) =>
      installation ? [root, resolve(installation.project.root, installation.project.lock)] : [root],
    );
    const watch = await watchPaths([...paths, ...(await handlerFiles())], refresh, (error) =>
      this.#emit({ event: 'watch_failed', message: messageOf(error) }),
    );
    this.#listeners.set(watch, listener);
    await refresh();
    return {
      close: () => {
        this.#listeners.delete(watch);
        return watch.close();
      },
    };
  }

  getMetrics(): Metrics {
    return { skills: this.#served?.skills.size ?? 0, ...this.#bodies.metrics() };
  }

  getCacheStatistics(): CacheStatistics {
    return this.#bodies.statistics();
  }

  /** Returns the rows of one of the database's SQL views, with every load so far counted. */
  async readStatistics(view: StatisticsView): Promise<Record<string, unknown>[]> {
    if (!this.#usage) throw new SkillsError('usage', 'the loader keeps no statistics', 'set its `database` option.');
    if (!VIEW_NAMES.includes(view))
      throw new SkillsError('usage', `there is no view "${view}"`, `the views are ${listOf(VIEW_NAMES)}.`);
    return this.#usage.read(view);
  }

  /** Stops watching, saves the statistics and empties the cache. */
  async close(): Promise<void> {
    await Promise.all([...this.#listeners.keys()].map((watch) => watch.close()));
    this.#listeners.clear();
    if (this.#served) await this.#usage?.close();
    this.#bodies.clear();
    this.#matcher = undefined;
  }

  #searchFolders(): readonly SearchFolder[] {
    return this.#options[SEARCH_FOLDERS]?.() ?? searchFoldersOf(scopePathsOf(this.#options));
  }

  async #refresh(): Promise<Inventory> {
    const previous = this.#served;
    const folders = this.#searchFolders();
    const found = findSkillFiles(new Disk(process.cwd()), folders, { withHandlers: true });
    const served = await readServedSkills(folders, found, unlessUnchangedSince(previous));
    const changes = previous ? changeEvents(previous, served, this.#announcedHashes) : [];
    this.#served = served;
    this.#announcedHashes = new Map([...served.skills].map(([id, { header }]) => [id, header.hash]));
    for (const { id, target } of previous?.skills.values() ?? []) {
      if (served.skills.get(id)?.target !== target) this.#bodies.forget(target);
    }
    for (const event of [...newProblemEvents(previous, served), ...changes]) this.#emit(event);
    const roots = folders.map(({ root }) => root);
    this.#emit({ event: 'initialized', skills: served.skills.size, errors: served.errors.length, folders: roots });
    return {
      skills: [...served.skills.values()].map((skill) => this.#describe(skill)),
      errors: [...served.errors],
      shadowed: [...served.shadowed],
    };
  }

  #skills(): ServedSkills['skills'] {
    if (this.#served) return this.#served.skills;
    throw new SkillsError('usage', 'the loader is not initialized', 'call `await loader.initialize()` first.');
  }

  #availableSkills(): LoaderEntry[] {
    return [...this.#skills().values()].filter((skill) => !this.#unavailableReason(skill));
  }

  #skillsForModel(): LoaderEntry[] {
    return this.#availableSkills().filter((skill) => !isManualOnly(skill));
  }

  #requireSkill(id: string): LoaderEntry {
    const skill = this.#skills().get(id);
    if (skill) return skill;
    const loadError = this.#served?.errors.find((error) => error.id === id);
    if (loadError)
      throw new SkillsError(
        loadError.reason,
        `${loadError.path}: ${loadError.message}`,
        'correct that file. `skills validate <its folder>` shows every fault.',
      );
    const hint = `${didYouMean(id, this.#skills().keys())}\`skills list --all\` shows them all.`;
    throw new SkillsError('skill_not_found', `no skill is called "${id}"`, hint);
  }

  #unavailableReason({ header }: LoaderEntry): string | undefined {
    return gateFailure(header.gates, { env: this.#options.env ?? process.env, config: this.#options.config });
  }

  #describe(skill: LoaderEntry): SkillMetadata {
    const { hash, description, frontmatter, bodyOffset, bodySize } = skill.header;
    const unavailableReason = this.#unavailableReason(skill);
    return {
      id: skill.id,
      scope: skill.searchFolder.scope,
      tier: skill.markedTier ?? 'always',
      path: skill.path,
      hash,
      description,
      frontmatter,
      bodyOffset,
      bodySize,
      available: !unavailableReason,
      unavailableReason,
      manualOnly: isManualOnly(skill) || undefined,
      handler: skill.handler,
    };
  }

  /** The code that runs handlers is imported on first use, since most callers never need it. */
  #openHandlers(): Promise<Handlers> {
    this.#handlers ??= import('./handlers.js').then((module) => new module.Handlers());
    return this.#handlers;
  }

  #handlerPath(id: string): string {
    const { handler } = this.#requireSkill(id);
    if (handler) return handler;
    const hint = "a handler is an index.ts or index.js in the skill's folder.";
    throw new SkillsError('handler_not_found', `${id} has no handler`, hint);
  }

  /** A command that is a skill's id needs no other handler to be imported. */
  async #skillForCommand(command: string): Promise<string> {
    if (this.#skills().get(command)?.handler) return command;
    const report = await this.loadHandlers();
    const owner = report.loaded.find(({ commands }) => commands.includes(command));
    if (!owner) throw unknownCommandError(command, report);
    return owner.id;
  }

  async #loadHandler(id: string): Promise<Handler> {
    const unavailableReason = this.#unavailableReason(this.#requireSkill(id));
    if (unavailableReason) throw new SkillsError('skill_unavailable', `${id} ${unavailableReason}`);
    const handler = await (await this.#openHandlers()).get(id, this.#handlerPath(id));
    for (const watch of this.#listeners.keys()) watch.add(handler.files);
    return handler;
  }

  async #reloadHandlers(): Promise<void> {
    const handlers = await this.#handlers;
    const results = (await handlers?.reload((id) => this.#skills().get(id)?.handler)) ?? [];
    for (const { id, error } of results) {
      if (error === undefined) this.#emit({ event: 'handler_reloaded', id });
      else this.#emit({ event: 'handler_reload_failed', id, message: error });
    }
  }

  #emit(event: LoaderEvent): void {
    if (isDebugEvent(event) && !this.#options.debug) return;
    log(event, this.#options);
    for (const listener of this.#listeners.values()) listener?.(event);
  }
}
