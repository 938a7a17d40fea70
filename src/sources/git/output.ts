import type { Store, TreeEntry } from '../tree.js';

/** Reads `ls-tree -r -l -z`. The size is unknown for a blob that a partial clone left out. */
export function parseTree(output: string, store: Store): Map<string, TreeEntry> {
  const tree = new Map<string, TreeEntry>();
  for (const record of output.split('\0')) {
    const { 0: head, 1: mode, 2: id = '', 3: size } = /^(\d+) \w+ (\w+) +(?:(\d+)|\S+)\t/.exec(record) ?? [];
    if (!head) continue;
    const kind = mode === '120000' ? 'link' : mode === '160000' ? 'submodule' : 'file';
    tree.set(record.slice(head.length), {
      kind,
      id,
      executable: mode === '100755',
      size: size === undefined ? undefined : Number(size),
      store,
    });
  }
  return tree;
}

/** Reads `cat-file --batch`: one item for each name asked, `undefined` for a missing one. */
export function parseBatch(output: Buffer): ({ id: string; bytes: Buffer } | undefined)[] {
  const objects: ({ id: string; bytes: Buffer } | undefined)[] = [];
  for (let at = 0, end = output.indexOf(10); end !== -1; end = output.indexOf(10, at)) {
    const { 1: id, 2: size } = /^([\da-f]+) \w+ (\d+)$/.exec(output.toString('latin1', at, end)) ?? [];
    at = id ? end + Number(size) + 2 : end + 1;
    objects.push(id && at <= output.length ? { id, bytes: output.subarray(end + 1, at - 1) } : undefined);
  }
  return objects;
}

/** The day, in UTC, of a time in seconds. */
export function dayOf(seconds: number): string | undefined {
  return seconds >= 0 && seconds < 253_402_300_800 ? new Date(seconds * 1000).toISOString().slice(0, 10) : undefined;
}

export function commitDate(commit: Buffer): string | undefined {
  return dayOf(Number(/^committer .* (\d+) [+-]\d+$/m.exec(commit.toString())?.[1]));
}

export interface RemoteRefs {
  readonly head: string | undefined;
  /** Name to commit. */
  readonly branches: ReadonlyMap<string, string>;
  readonly tags: ReadonlyMap<string, string>;
}

/** Reads `ls-remote`, or the advertisement that a server sends over HTTP. */
export function parseRefs(output: string): RemoteRefs {
  const refs = {
    head: undefined as string | undefined,
    branches: new Map<string, string>(),
    tags: new Map<string, string>(),
  };
  for (const [, id = '', kind, name] of output.matchAll(
    /([\da-f]{40})[\t ](?:HEAD|refs\/(heads|tags)\/([^\s\0^]+))/g,
  )) {
    // An annotated tag is listed twice, the second time with its commit.
    if (name) (kind === 'heads' ? refs.branches : refs.tags).set(name, id);
    else refs.head = id;
  }
  return refs;
}
