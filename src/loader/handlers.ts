import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { messageOf, SkillsError } from '../base/errors.js';
import { realPath } from '../base/probe.js';
import { type HandlerContent, handlerContent, mayRun, recordApproval } from './approval.js';

export interface Handler extends HandlerContent {
  readonly path: string;
  readonly commands: readonly string[];
  handle(args: string): unknown;
}

type Exports = { handle?: unknown; commands?: unknown; default?: Exports } | undefined;

/**
 * Evaluates a handler and its imports without using cached modules. jiti compiles TypeScript, which Node 20 cannot run.
 */
async function evaluate(path: string, { files }: HandlerContent): Promise<Exports> {
  const { createJiti } = await import('jiti');
  const jiti = createJiti(path, { moduleCache: false, fsCache: false, interopDefault: false });
  for (const file of files) delete createRequire(path).cache[realPath(file)];
  try {
    // jiti.import would leave ES modules to Node, which never loads one a second time.
    return jiti(path) as Exports;
  } catch (error) {
    // A module with top-level await cannot be evaluated synchronously.
    if (!/await is only valid/.test(messageOf(error))) throw error;
    return (await jiti.evalModule(readFileSync(path, 'utf8'), {
      filename: path,
      async: true,
      forceTranspile: true,
    })) as Exports;
  }
}

/** A handler lists each command as a string or as an object with a `name`, with or without the slash. */
function commandName(command: unknown): string {
  const name = (command as { name?: unknown } | null)?.name ?? command;
  return String(name).replace(/^\//, '');
}

async function importHandler(id: string, path: string, content: HandlerContent): Promise<Handler> {
  if (!mayRun(path, content)) {
    const hint = `read ${path} and the files beside it, then run \`skills run ${id} --approve\`.`;
    throw new SkillsError(
      'handler_not_approved',
      `the handler of ${id} came from a source, and this version is not approved`,
      hint,
    );
  }
  const module = await evaluate(path, content).catch((error: unknown) => {
    throw new SkillsError(
      'handler_failed',
      `the handler of ${id} does not load: ${messageOf(error).split('\n')[0]}`,
      `mend ${path}.`,
      error,
    );
  });
  const exported = [module, module?.default].find((candidate) => typeof candidate?.handle === 'function');
  if (!exported)
    throw new SkillsError(
      'handler_failed',
      `${path} exports no handle function`,
      'export handle(args), by name or on the default export.',
    );
  const commands = [exported.commands ?? module?.commands ?? []].flat().map(commandName);
  return { ...content, path, commands, handle: (args) => (exported.handle as Handler['handle'])(args) };
}

/** Imports and reloads handlers. No other part of skillsrc runs a skill's code. */
export class Handlers {
  private readonly loading = new Map<string, Promise<Handler>>();
  private readonly loaded = new Map<string, Handler>();
  /** The digest of each version that failed to reload, so that the failure is reported only once. */
  private readonly failedDigests = new Map<string, string>();

  get(id: string, path: string): Promise<Handler> {
    const loaded = this.loaded.get(id);
    if (loaded) return Promise.resolve(loaded);
    const loading = this.loading.get(id) ?? this.load(id, path).finally(() => this.loading.delete(id));
    this.loading.set(id, loading);
    return loading;
  }

  approve(path: string): void {
    recordApproval(path, handlerContent(path));
    this.failedDigests.clear();
  }

  /** The files that loaded handlers depend on. */
  files(): string[] {
    return [...this.loaded.values()].flatMap((handler) => handler.files);
  }

  /** Imports each loaded handler again if its code has changed. A handler that fails keeps its last good version. */
  async reload(pathOf: (id: string) => string | undefined): Promise<{ id: string; error?: string }[]> {
    const results: { id: string; error?: string }[] = [];
    for (const [id, current] of [...this.loaded]) {
      const path = pathOf(id);
      if (path === undefined) {
        this.loaded.delete(id);
        continue;
      }
      try {
        const content = handlerContent(path);
        const isUnchanged = content.digest === current.digest && path === current.path;
        if (isUnchanged || content.digest === this.failedDigests.get(id)) continue;
        this.failedDigests.set(id, content.digest);
        this.loaded.set(id, await importHandler(id, path, content));
        this.failedDigests.delete(id);
        results.push({ id });
      } catch (error) {
        results.push({ id, error: messageOf(error) });
      }
    }
    return results;
  }

  private async load(id: string, path: string): Promise<Handler> {
    const handler = await importHandler(id, path, handlerContent(path));
    this.loaded.set(id, handler);
    return handler;
  }
}
