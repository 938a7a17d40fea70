import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { CacheFile } from '../base/cache.js';
import { type Probe, recheck } from '../base/probe.js';
import type { SyncReport } from '../model/report.js';
import type { Project } from '../project/locate.js';
import type { SyncOptions } from './options.js';

// Answers "nothing to do" without loading a parser. Keep this module's imports light.

/** Everything that the last sync looked at, and what a sync reports while none of it changes. */
export interface Stamp {
  readonly probes: Probe[];
  readonly report: SyncReport | undefined;
  readonly environment: string;
}

export function mutexFolder(project: Project): string {
  return resolve(project.root, project.local, 'busy');
}

export function stagingFolder(project: Project): string {
  return resolve(project.root, project.local, 'staging');
}

/** Whether another run is at work, or was killed at it. */
export function isMidRun(project: Project): boolean {
  return existsSync(mutexFolder(project)) || existsSync(stagingFolder(project));
}

function stampFile(project: Project): CacheFile<Stamp> {
  return new CacheFile(project.root, project.global ? 'global-stamp' : 'stamp');
}

function environmentOf(project: Project): string {
  return [project.config, process.env.CLAUDE_CONFIG_DIR, process.env.HOME].join('\n');
}

export function readStamp(project: Project): Stamp | undefined {
  return stampFile(project).read();
}

export function writeStamp(project: Project, probes: Probe[], report: SyncReport | undefined): void {
  stampFile(project).write({ probes, report, environment: environmentOf(project) });
}

/** The report of a sync with nothing to do, if the disk is as the last sync left it. */
export function unchangedReport(project: Project, options: SyncOptions): SyncReport | undefined {
  if (options.update || options.force || options.keep) return undefined;
  const stamp = readStamp(project);
  if (!stamp?.report || stamp.environment !== environmentOf(project) || isMidRun(project)) return undefined;
  const verdict = recheck(stamp.probes);
  if (verdict === 'refreshed') writeStamp(project, stamp.probes, stamp.report);
  return verdict === 'changed' ? undefined : { ...stamp.report, dryRun: options.dryRun ?? false };
}
