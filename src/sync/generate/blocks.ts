import { realProjectPath } from '../../agents/layout.js';
import { AGENTS, type Bridge } from '../../agents/table.js';
import { groupBy, unique } from '../../base/collections.js';
import { SkillsError } from '../../base/errors.js';
import { hashContent, sha256 } from '../../base/hash.js';
import { leavesRoot, parentOf, pathProblem } from '../../base/paths.js';
import { MARKDOWN_MARKERS, type Markers, readBlock, withBlock, withoutBlock } from '../../indexes/managed-block.js';
import { ROUTER_FILE } from '../../indexes/router.js';
import type { FileChange } from '../../model/transaction.js';
import type { Session } from '../session.js';
import type { Generated } from './indexes.js';

/** Our part of a file that is otherwise the user's. Without a body, the block is removed. */
export interface Block {
  readonly path: string;
  readonly markers: Markers;
  readonly body: string | undefined;
  /** What a file that we create starts with. */
  readonly preamble?: string;
}

const READ_THE_ROUTER = `Before you edit a file or start a task, follow the Skills section of \`${ROUTER_FILE}\` in the project's root.`;

function bridgeBlock(bridge: Bridge, wanted: boolean): Block {
  const preamble = bridge.frontMatter && `---\n${bridge.frontMatter}\n---\n`;
  return {
    path: bridge.path,
    markers: MARKDOWN_MARKERS,
    body: wanted ? (bridge.imports ?? READ_THE_ROUTER) : undefined,
    preamble,
  };
}

/** The router and the chosen agents' bridges, and the removal of those of agents that were chosen before. */
export function routerBlocks(router: string | undefined, { layout, lock, state }: Session): Block[] {
  if (layout.global) return [];
  const former = AGENTS.filter(({ id, bridge }) => lock.agents.includes(id) || state.generated.has(bridge?.path ?? ''));
  const bridges = unique([...layout.agents, ...former]).flatMap((agent) =>
    agent.bridge ? bridgeBlock(agent.bridge, router !== undefined && layout.agents.includes(agent)) : [],
  );
  const custom = state.bridges.filter((path) => !pathProblem(path)).map((path) => bridgeBlock({ path }, false));
  return [{ path: ROUTER_FILE, markers: MARKDOWN_MARKERS, body: router }, ...bridges, ...custom];
}

function planBlock(path: string, { markers, body, preamble }: Block, { disk, state }: Session): FileChange | undefined {
  const before = disk.read(path);
  if (!before && body === undefined) return undefined;
  if (!before && (disk.kind(path) !== 'missing' || disk.obstacle(parentOf(path)))) {
    throw new SkillsError(
      'write_failed',
      `cannot write ${path}: something that is not a file is in its way`,
      'move it, then sync again.',
    );
  }
  // Where Git cannot make links, it checks one out as a file that holds the target's name.
  if (before && /^(\.\/)?(AGENTS|CLAUDE)\.md$/.test(before.toString('latin1', 0, 20))) return undefined;
  const old = before && readBlock(before, markers, path);
  if (old === body) return undefined;
  let after =
    body === undefined
      ? withoutBlock(before as Buffer, markers, path)
      : withBlock(before ?? (preamble ? Buffer.from(preamble) : undefined), body, markers, path);
  if (after && preamble && hashContent(after) === sha256(preamble)) after = undefined;
  return { path, bytes: after ?? null, backup: old !== undefined && sha256(old) !== state.generated.get(path) };
}

/** Files that are links to one another are one file, and the links stay. */
export function planBlocks(blocks: readonly Block[], session: Session): Generated {
  const { disk } = session;
  const reachable = blocks.filter((block) => block.body !== undefined || !leavesRoot(disk.realPath(block.path)));
  const changes: FileChange[] = [];
  const hashes = new Map<string, string>();
  for (const [path, group] of groupBy(reachable, (block) => realProjectPath(disk, block.path, false))) {
    const bodies = unique(group.flatMap((block) => block.body ?? []));
    const block =
      group[0].path === ROUTER_FILE || bodies.length === 0 ? group[0] : { ...group[0], body: bodies.join('\n') };
    const change = planBlock(path, block, session);
    if (change) changes.push(change);
    if (block.body !== undefined) hashes.set(path, sha256(block.body));
  }
  return { changes, hashes };
}
