import { messageOf, SkillsError } from '../base/errors.js';
import type { Watch } from '../base/os/watch.js';
import { didYouMean } from '../base/suggest.js';
import { printable } from '../base/text.js';
import { applies, gateFailure, type Situation } from './availability.js';
import { BodyCache } from './body-cache.js';
import type { Handler, Handlers } from './handlers.js';
import { type LoaderEntry, type Survey, surveyScopes } from './inventory.js';
import { scopeFolders } from './skill-files.js';
import type {
  HandlerReport,
  Inventory,
  LoaderEvent,
  LoaderOptions,
  Metrics,
  Skill,
  SkillMetadata,
  Watcher,
} from './types.js';
import { Usage } from './usage.js';

const PROBLEMS = /shadowed|error|failed/;

function changesBetween(before: Survey, after: Survey, hashes: ReadonlyMap<string, string>): LoaderEvent[] {
  const ids = new Set([...before.skills.keys(), ...after.skills.keys()]);
  return [...ids].flatMap((id): LoaderEvent[] => {
    const [was, is] = [before.skills.get(id), after.skills.get(id)];
    if (was && is)
      return hashes.get(id) === is.head.hash && was.path === is.path ? [] : [{ event: 'skill_changed', id }];
    return [{ event: is ? 'skill_added' : 'skill_removed', id }];
  });
}

/** Finds skills in three scopes, and loads their bodies and handlers on demand. */
export class SkillLoader {
  readonly #options: LoaderOptions;
  readonly #bodies: BodyCache;
  readonly #usage: Usage | undefined;
  readonly #listeners = new Map<Watch, ((event: LoaderEvent) => void) | undefined>();
  #survey: Survey | undefined;
  #surveying: Promise<unknown> = Promise.resolve();
  /** Each skill's hash when it was last announced. */
  #announced = new Map<string, string>();
  #handlers: Promise<Handlers> | undefined;

  /** Does no I/O. */
  constructor(options: LoaderOptions) {
    for (const key of ['maxMemoryBytes', 'maxEntries', 'ttlMs'] as const) {
      const value = options[key];
      if (
        value !== undefined &&
        !(value >= 0 && (key === 'maxEntries' ? Number.isSafeInteger(value) : Number.isFinite(value)))
      ) {
        throw new SkillsError('usage', `${key} must be a number of 0 or more, not ${value}`);
      }
    }
    this.#options = options;
    this.#bodies = new BodyCache(options);
    const current = (): { skills: LoaderEntry[]; metrics: Metrics } => ({
      skills: [...(this.#survey?.skills.values() ?? [])],
      metrics: this.getMetrics(),
    });
    this.#usage = options.database
      ? new Usage(options.database, current, (message) => this.#emit({ event: 'database_failed', message }))
      : undefined;
  }

  /** Reads every skill's front matter. Call it again to pick up changes: only changed files are read. */
  initialize(): Promise<Inventory> {
    const inventory = this.#surveying.then(async () => {
      const before = this.#survey;
      const survey = await surveyScopes(this.#options.paths ?? {}, before);
      const hashes = this.#announced;
      this.#survey = survey;
      this.#announced = new Map([...survey.skills].map(([id, { head }]) => [id, head.hash]));
      for (const { id, path } of before?.skills.values() ?? [])
        if (survey.skills.get(id)?.path !== path) this.#bodies.forget(path);
      const problems = (of: Survey): LoaderEvent[] => [
        ...of.shadowed,
        ...of.errors.map((error) => ({ event: 'skill_error' as const, ...error })),
      ];
      const told = new Set((before ? problems(before) : []).map((event) => JSON.stringify(event)));
      for (const event of [...problems(survey), ...(before ? changesBetween(before, survey, hashes) : [])])
        if (!told.has(JSON.stringify(event))) this.#emit(event);
      return {
        skills: [...survey.skills.values()].map((skill) => this.#describe(skill)),
        errors: [...survey.errors],
        shadowed: [...survey.shadowed],
      };
    });
    this.#surveying = inventory.catch(() => undefined);
    return inventory;
  }

  /** A skill with its body, as the file is now. */
  async loadSkill(id: string): Promise<Skill> {
    const skill = this.#known(id);
    const { markdown } = await this.#bodies.load(skill).catch((error: SkillsError) => {
      throw new SkillsError(error.code, `${skill.path}: ${error.message}`, error.hint, error);
    });
    this.#usage?.count(id);
    return { ...this.#describe(skill), markdown };
  }

  /** The available skills whose `applies_to_tasks` and `applies_to_languages` fit. */
  findApplicable(situation: Situation = {}): SkillMetadata[] {
    const fitting = [...this.#skills().values()].filter((skill) => applies(skill.head.applicability, situation));
    return fitting.map((skill) => this.#describe(skill)).filter((skill) => skill.available);
  }

  /** A block for a system prompt. `bodies` adds the text of the skills that `skill-index.json` marks `always`. */
  async prompt({ bodies = false }: { readonly bodies?: boolean } = {}): Promise<string> {
    const available = [...this.#skills().values()].filter((skill) => this.#describe(skill).available);
    const inert = (text: string): string => printable(text).replace(/<(?=\/?(available_skills|skill)\b)/gi, '&lt;');
    const lines = available.map(({ id, head }) => inert(`- ${id}: ${head.description}`));
    const loaded = await Promise.all(
      available.filter(({ marked }) => bodies && marked === 'always').map(({ id }) => this.loadSkill(id)),
    );
    const texts = loaded.map(
      ({ id, markdown }) => `<skill name=${JSON.stringify(id)}>\n${inert(markdown.trim())}\n</skill>`,
    );
    return lines.length === 0
      ? ''
      : [`<available_skills>\n${lines.join('\n')}\n</available_skills>`, ...texts].join('\n\n');
  }

  /** Imports every available skill's handler. One that fails, or is not approved, stops no other. */
  async loadHandlers(): Promise<HandlerReport> {
    const report: HandlerReport = { loaded: [], failed: [] };
    const skills = [...this.#skills().values()].filter((skill) => skill.handler && this.#describe(skill).available);
    const results = await Promise.allSettled(skills.map(({ id }) => this.#handler(id)));
    for (const [index, result] of results.entries()) {
      const { id } = skills[index] as LoaderEntry;
      if (result.status === 'fulfilled') report.loaded.push({ id, commands: result.value.commands });
      else
        report.failed.push({
          id,
          code: result.reason instanceof SkillsError ? result.reason.code : 'handler_failed',
          message: messageOf(result.reason),
        });
    }
    return report;
  }

  /** Runs `/command args`, where the command is a skill's id or one of a handler's `commands`. Gives the handler's result. */
  async dispatch(line: string): Promise<unknown> {
    const [, command = '', args = ''] = /^\s*\/?(\S*)\s*([\s\S]*)$/.exec(line) ?? [];
    const all = this.#skills().get(command)?.handler ? undefined : await this.loadHandlers();
    const id = all ? all.loaded.find(({ commands }) => commands.includes(command))?.id : command;
    if (id === undefined) {
      const unloaded = all?.failed.length
        ? `These handlers did not load: ${all.failed.map((failure) => failure.id).join(', ')}.`
        : '';
      throw new SkillsError(
        'handler_not_found',
        `no handler answers to /${command}`,
        (didYouMean(command, all?.loaded.flatMap((found) => [found.id, ...found.commands]) ?? []) + unloaded).trim() ||
          undefined,
      );
    }
    const handler = await this.#handler(id);
    this.#usage?.count(id);
    try {
      return await handler.handle(args);
    } catch (error) {
      throw new SkillsError('handler_failed', `the handler of ${id} failed: ${messageOf(error)}`, undefined, error);
    }
  }

  /** Records, on this machine, that the user has approved a handler's present content. Ask the user first. */
  async approve(id: string): Promise<void> {
    (await this.#allHandlers()).approve(this.#handlerPath(id));
  }

  /** Follows added, changed and removed skills and handlers. It resolves once changes will be seen. */
  async watch(listener?: (event: LoaderEvent) => void): Promise<Watcher> {
    const { watchPaths } = await import('../base/os/watch.js');
    const refresh = async (): Promise<void> => {
      await this.initialize();
      const handlers = await this.#handlers;
      for (const { id, error } of (await handlers?.reload((name) => this.#skills().get(name)?.handler)) ?? []) {
        this.#emit(
          error === undefined
            ? { event: 'handler_reloaded', id }
            : { event: 'handler_reload_failed', id, message: error },
        );
      }
      watch.add(handlers?.files() ?? []);
    };
    const roots = scopeFolders(this.#options.paths ?? {}).map(({ root }) => root);
    const watch = await watchPaths([...roots, ...((await this.#handlers)?.files() ?? [])], refresh, (error) =>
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
    return { skills: this.#survey?.skills.size ?? 0, ...this.#bodies.metrics() };
  }

  /** Stops watching, saves the statistics and empties the cache. */
  async close(): Promise<void> {
    await Promise.all([...this.#listeners.keys()].map((watch) => watch.close()));
    this.#listeners.clear();
    if (this.#survey) await this.#usage?.save();
    this.#bodies.clear();
  }

  #skills(): Survey['skills'] {
    if (!this.#survey)
      throw new SkillsError('usage', 'the loader is not initialized', 'call `await loader.initialize()` first.');
    return this.#survey.skills;
  }

  #known(id: string): LoaderEntry {
    const skill = this.#skills().get(id);
    if (skill) return skill;
    const broken = this.#survey?.errors.find((error) => error.id === id);
    if (broken) throw new SkillsError(broken.reason, `${broken.path}: ${broken.message}`);
    throw new SkillsError(
      'skill_not_found',
      `no skill is called "${id}"`,
      `${didYouMean(id, this.#skills().keys())}\`skills list --all\` shows them all.`,
    );
  }

  #describe({ id, scope, path, marked, handler, head }: LoaderEntry): SkillMetadata {
    const { hash, description, frontmatter, bodyOffset, bodySize } = head;
    const unavailableReason = gateFailure(head.gates, {
      env: this.#options.env ?? process.env,
      config: this.#options.config,
    });
    return {
      id,
      scope,
      tier: marked ?? 'always',
      path,
      hash,
      description,
      frontmatter,
      bodyOffset,
      bodySize,
      available: !unavailableReason,
      unavailableReason,
      handler,
    };
  }

  #allHandlers(): Promise<Handlers> {
    this.#handlers ??= import('./handlers.js').then((module) => new module.Handlers());
    return this.#handlers;
  }

  #handlerPath(id: string): string {
    const { handler } = this.#known(id);
    if (!handler)
      throw new SkillsError(
        'handler_not_found',
        `${id} has no handler`,
        'a handler is an index.ts or index.js beside SKILL.md.',
      );
    return handler;
  }

  async #handler(id: string): Promise<Handler> {
    const { unavailableReason } = this.#describe(this.#known(id));
    if (unavailableReason) throw new SkillsError('skill_unavailable', `${id} ${unavailableReason}`);
    const handler = await (await this.#allHandlers()).get(id, this.#handlerPath(id));
    for (const watch of this.#listeners.keys()) watch.add(handler.files);
    return handler;
  }

  #emit(event: LoaderEvent): void {
    const { logger } = this.#options;
    if (typeof logger === 'function') logger(event);
    else logger?.[PROBLEMS.test(event.event) ? 'warn' : 'info']?.(event);
    for (const listener of this.#listeners.values()) listener?.(event);
  }
}
