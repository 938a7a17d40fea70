import { SkillsError } from '../base/errors.js';
import { loaderFor } from '../loader/for-command.js';
import { loadNearestOrEmpty } from '../project/load.js';
import type { ProjectOptions } from '../project/locate.js';
import { withInstalledName } from './shared/with-installed-name.js';

export interface RunRequest {
  /** A skill's name or one of a handler's commands, with or without a leading slash. */
  readonly command: string;
  readonly args: readonly string[];
  /** Approves the handler's present content before running it. */
  readonly approve?: boolean;
  /** Asks the user whether to approve a handler. Without it, a handler that is not approved is an error. */
  readonly askForApproval?: (handlerPath: string) => Promise<boolean>;
}

async function dispatch(name: string, options: ProjectOptions, request: RunRequest): Promise<unknown> {
  const line = `/${name} ${request.args.join(' ')}`;
  const loader = loaderFor(loadNearestOrEmpty(options));
  const { skills } = await loader.initialize();
  try {
    if (request.approve) await loader.approve(name);
    return await loader.dispatch(line);
  } catch (error) {
    const needsApproval = error instanceof SkillsError && error.code === 'handler_not_approved';
    const handlerPath = skills.find(({ id }) => id === name)?.handler;
    if (!needsApproval || !handlerPath || !(await request.askForApproval?.(handlerPath))) throw error;
    await loader.approve(name);
    return await loader.dispatch(line);
  } finally {
    await loader.close();
  }
}

/** Runs a skill's handler and returns its result. */
export function runHandler(options: ProjectOptions, request: RunRequest): Promise<unknown> {
  return withInstalledName(request.command.replace(/^\//, ''), options, (name) => dispatch(name, options, request));
}
