import type { Store, TreeEntry } from '../tree.js';

const NEWLINE = 10;
/** A later time has a year of five digits, which an ISO date cannot hold. */
const YEAR_10000_IN_SECONDS = 253_402_300_800;

/** The kind of entry that a mode in a tree or in the index stands for. */
export function kindOfMode(mode: string): TreeEntry['kind'] {
  if (mode === '120000') return 'link';
  return mode === '160000' ? 'submodule' : 'file';
}

/** Parses the output of `ls-tree -r -l -z`. The size is unknown for a blob that a partial clone left out. */
export function parseTree(output: string, store: Store): Map<string, TreeEntry> {
  const tree = new Map<string, TreeEntry>();
  for (const record of output.split('\0')) {
    const { 0: header, 1: mode = '', 2: id = '', 3: size } = /^(\d+) \w+ (\w+) +(?:(\d+)|\S+)\t/.exec(record) ?? [];
    if (!header) continue;
    tree.set(record.slice(header.length), {
      kind: kindOfMode(mode),
      id,
      executable: mode === '100755',
      size: size === undefined ? undefined : Number(size),
      store,
    });
  }
  return tree;
}

export interface GitObject {
  readonly id: string;
  readonly bytes: Buffer;
}

/** Parses the output of `cat-file --batch`. It gives one item for each name, and `undefined` for a missing object. */
export function parseBatch(output: Buffer): (GitObject | undefined)[] {
  const objects: (GitObject | undefined)[] = [];
  for (let offset = 0; ; ) {
    const headerEnd = output.indexOf(NEWLINE, offset);
    if (headerEnd === -1) return objects;
    const { 1: id, 2: size } = /^([\da-f]+) \w+ (\d+)$/.exec(output.toString('latin1', offset, headerEnd)) ?? [];
    const start = headerEnd + 1;
    // A missing object has only a header. Any other is followed by its content and a newline.
    offset = id ? start + Number(size) + 1 : start;
    const isComplete = id && offset <= output.length;
    objects.push(isComplete ? { id, bytes: output.subarray(start, offset - 1) } : undefined);
  }
}

/** The date in UTC, such as `2025-01-31`, of a Unix time. */
export function isoDateOf(seconds: number): string | undefined {
  const isInRange = seconds >= 0 && seconds < YEAR_10000_IN_SECONDS;
  return isInRange ? new Date(seconds * 1000).toISOString().slice(0, 10) : undefined;
}

export function commitDate(commit: Buffer): string | undefined {
  return isoDateOf(Number(/^committer .* (\d+) [+-]\d+$/m.exec(commit.toString())?.[1]));
}

export interface RemoteRefs {
  /** The commit of the default branch. */
  readonly head: string | undefined;
  /** Both maps lead from a name to its commit. */
  readonly branches: ReadonlyMap<string, string>;
  readonly tags: ReadonlyMap<string, string>;
}

/** Parses the output of `ls-remote`, or the list of refs that a server sends over HTTP. */
export function parseRefs(output: string): RemoteRefs {
  const branches = new Map<string, string>();
  const tags = new Map<string, string>();
  let head: string | undefined;
  const refLine = /([\da-f]{40,64})[\t ](?:HEAD|refs\/(heads|tags)\/([^\s\0^]+))/g;
  for (const [, id = '', namespace, name] of output.matchAll(refLine)) {
    // An annotated tag is listed twice. The second line has its commit, and replaces the first.
    if (name) (namespace === 'heads' ? branches : tags).set(name, id);
    else head = id;
  }
  return { head, branches, tags };
}
