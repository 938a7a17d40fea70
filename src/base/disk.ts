import { dirname, resolve, sep } from 'node:path';
import { joinPath, parentOf, portablePath } from './paths.js';
import {
  ask,
  contentAnswer,
  describeContent,
  type Kind,
  lstat,
  type Probe,
  type Question,
  readRegular,
  recheck,
  settledSignature,
  signatureOf,
} from './probe.js';

/** For `list`: the real folders. */
export const FOLDERS = /\/$/;

export interface RegularFile {
  readonly hash: string;
  readonly executable: boolean;
}

/** A regular file, or else what is there instead. */
export type DiskEntry = RegularFile | Exclude<Kind, 'file'>;

export interface Listed {
  readonly name: string;
  readonly kind: Exclude<Kind, 'missing'>;
}

/** What a path holds after this process changed it. */
export interface DiskChange {
  readonly path: string;
  readonly file?: RegularFile & { readonly signature: string };
}

/** A folder is there or is not, or else this file or link stands where it, or one above it, should be. */
type Way = 'folder' | 'missing' | { readonly obstacle: string };

function probesIn(table: Map<Question, Map<string, Probe>>, question: Question): Map<string, Probe> {
  let probes = table.get(question);
  if (!probes) {
    probes = new Map();
    table.set(question, probes);
  }
  return probes;
}

/** A read-only view of the disk from a root, which remembers every question that it was asked. */
export class Disk {
  readonly root: string;
  private readonly asked = new Map<Question, Map<string, Probe>>();
  private readonly earlier = new Map<Question, Map<string, Probe>>();
  private readonly folders = new Map<string, Way>();
  private readonly within = new Map<string, DiskEntry>();

  /** `earlier` are the probes of a past run: they spare reading the files and folders that have not changed since. */
  constructor(root: string, earlier: readonly Probe[] = []) {
    this.root = root;
    for (const probe of earlier) probesIn(this.earlier, probe[0]).set(probe[1], probe);
  }

  absolute(path: string): string {
    // `resolve` is slow enough to show in a run that asks about thousands of files.
    if (sep !== '/' || path === '' || /\.\/|\/\/|[./]$/.test(path)) return resolve(this.root, path);
    return path[0] === '/' ? path : `${this.root}/${path}`;
  }

  kind(path: string): Kind {
    return this.answer('kind', path) as Kind;
  }

  size(path: string): number {
    return lstat(this.absolute(path))?.size ?? 0;
  }

  file(path: string): DiskEntry {
    const known = this.within.get(path);
    if (known && known !== 'link') return known;
    const answer = this.answer('content', path);
    if (answer[0] === 'x' || answer[0] === '-') return { hash: answer.slice(1), executable: answer[0] === 'x' };
    return answer.startsWith('link') ? 'link' : (answer as 'folder' | 'missing');
  }

  /** Follows links. */
  read(path: string): Buffer | undefined {
    const absolute = this.absolute(path);
    const now = Date.now();
    const stats = lstat(absolute);
    const bytes = readRegular(absolute, stats);
    const probes = probesIn(this.asked, 'content');
    if (!probes.has(absolute)) {
      probes.set(absolute, ['content', absolute, describeContent(stats, bytes), settledSignature(stats, now)]);
    }
    return bytes;
  }

  /** Sorted entries. The pattern sees each name with one more character: "/" a folder, " " a file, "@" a link. */
  list(path: string, pattern?: RegExp): Listed[] {
    const answer = this.answer(`names ${pattern?.source ?? ''}`, path);
    return (answer ? answer.split('\0') : []).map((entry) => ({
      name: entry.slice(0, -1),
      kind: entry.endsWith('/') ? 'folder' : entry.endsWith('@') ? 'link' : 'file',
    }));
  }

  /** Every file and link below a folder, without following links. */
  filesBelow(folder: string): string[] {
    return this.list(folder).flatMap(({ name, kind }) =>
      kind === 'folder' ? this.filesBelow(joinPath(folder, name)) : joinPath(folder, name),
    );
  }

  /** Where a path leads through links, as seen from the root. */
  realPath(path: string): string {
    return portablePath(this.root, this.answer('real', path));
  }

  /** The file or link that stands where this folder, or one above it, should be. */
  obstacle(folder: string): string | undefined {
    const way = this.wayTo(folder);
    return typeof way === 'string' ? undefined : way.obstacle;
  }

  /** Whether nothing is at this folder's place, or in its way. */
  isVacant(folder: string): boolean {
    return this.wayTo(folder) === 'missing';
  }

  /** Learns from one listing which of a folder's entries are folders, which spares asking about each. */
  expectFoldersIn(folder: string): void {
    if (this.wayTo(folder) !== 'folder') return;
    for (const { name } of this.list(folder, FOLDERS)) this.folders.set(`${folder}/${name}`, 'folder');
  }

  /** Like `file`, but never looks through a link, and asks nothing below a folder that is not there. */
  fileWithoutLinks(path: string): DiskEntry {
    let actual = this.within.get(path);
    if (!actual) {
      const way = this.wayTo(parentOf(path));
      actual = way === 'folder' ? this.file(path) : way === 'missing' ? way : 'link';
      this.within.set(path, actual);
    }
    return actual;
  }

  probes(): Probe[] {
    return ([] as Probe[]).concat(...Array.from(this.asked.values(), (probes) => [...probes.values()]));
  }

  /** Whether the answers still hold. Those about the content of the `idle` files are not asked for again. */
  isUnchanged(idle: Iterable<string> = []): boolean {
    const skipped = new Set<Probe | undefined>();
    for (const path of idle) skipped.add(probesIn(this.asked, 'content').get(this.absolute(path)));
    return recheck(this.probes().filter((probe) => !skipped.has(probe))) !== 'changed';
  }

  /** Takes in this process's own writes and deletions, so that the probes describe the disk as it now is. */
  recordChanges(outcomes: readonly DiskChange[]): void {
    const touched = new Set<string>();
    const contents = probesIn(this.asked, 'content');
    for (const { path, file } of outcomes) {
      const absolute = this.absolute(path);
      for (let at = absolute; !touched.has(at); at = dirname(at)) touched.add(at);
      const answer = file ? contentAnswer(file.hash, file.executable) : 'missing';
      contents.set(absolute, ['content', absolute, answer, file?.signature ?? '']);
    }
    for (const [question, probes] of this.asked) {
      if (question === 'content') continue;
      for (const path of [...probes.keys()].filter((key) => touched.has(key))) {
        probes.delete(path);
        this.answer(question, path);
      }
    }
    this.folders.clear();
    this.within.clear();
  }

  private wayTo(folder: string): Way {
    if (folder === '') return 'folder';
    let way = this.folders.get(folder);
    if (way) return way;
    way = this.wayTo(parentOf(folder));
    if (way === 'folder' && !lstat(this.absolute(folder))?.isDirectory()) {
      // Asked again as a probe, so that a recheck notices the folder's arrival, or the obstacle's removal.
      way = this.kind(folder) === 'missing' ? 'missing' : { obstacle: folder };
    }
    this.folders.set(folder, way);
    return way;
  }

  private answer(question: Question, path: string): string {
    const absolute = this.absolute(path);
    const probes = probesIn(this.asked, question);
    let probe = probes.get(absolute);
    if (!probe) {
      const now = Date.now();
      const stats = lstat(absolute);
      probe = this.earlier.get(question)?.get(absolute);
      if (!probe?.[3] || probe[3] !== signatureOf(stats)) {
        const signature = question === 'kind' || question === 'real' ? '' : settledSignature(stats, now);
        probe = [question, absolute, ask(question, absolute, stats), signature];
      }
      probes.set(absolute, probe);
    }
    return probe[2];
  }
}
