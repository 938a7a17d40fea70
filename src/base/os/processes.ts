import { readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { systemCode } from '../errors.js';

/** Linux counts start times in hundredths of a second on every architecture that Node supports. */
const LINUX_TICK_MS = 10;
const QUERY_TIMEOUT_MS = 10_000;

/** The state and start time from a process's line in /proc, which only Linux has. */
function linuxStatus(pid: number): { isZombie: boolean; startTicks?: string } | undefined {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // The fields are counted from the end of the program's name, which may itself hold spaces and brackets.
    const fields = line.slice(line.lastIndexOf(')') + 2).split(' ');
    return { isZombie: fields[0] === 'Z', startTicks: fields[19] };
  } catch {
    return undefined;
  }
}

export function isRunning(pid: number): boolean {
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (systemCode(error) !== 'EPERM') return false;
  }
  // A killed process still accepts signals until its parent has collected it.
  return !linuxStatus(pid)?.isZombie;
}

/** When a process started, in ticks since the machine did. Setting the clock does not change it. Only Linux has it. */
export function startTicksOf(pid: number): string | undefined {
  return linuxStatus(pid)?.startTicks;
}

async function outputOf(program: string, args: readonly string[]): Promise<string> {
  const { execFile } = await import('node:child_process');
  const options = { timeout: QUERY_TIMEOUT_MS, windowsHide: true, env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' } };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout) => resolve(error ? '' : stdout.trim()));
  });
}

/** When a process started, in milliseconds since 1970 and to about a second. It is NaN if the system does not say. */
export async function startTimeOf(pid: number): Promise<number> {
  if (process.platform === 'linux') {
    const bootTime = Date.now() - uptime() * 1000;
    return bootTime + Number(startTicksOf(pid)) * LINUX_TICK_MS;
  }
  if (process.platform === 'win32') {
    // Unlike Get-Process, this class also gives the start time of a system service or of another user's process.
    const script = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime().ToString('o')`;
    const powershell = `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`;
    return Date.parse(await outputOf(powershell, ['-NoProfile', '-NonInteractive', '-Command', script]));
  }
  const started = await outputOf('/bin/ps', ['-o', 'lstart=', '-p', String(pid)]);
  return started ? Date.parse(`${started} UTC`) : Number.NaN;
}
