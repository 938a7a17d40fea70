/**
 * V8 lets its heap grow to as much as four times what is in use before it collects the garbage. In a run of many
 * thousands of files, collecting sooner takes a little more time and saves hundreds of megabytes. The setting holds for the
 * whole process, so only the command line makes it, and the library never does.
 */
export async function collectGarbageSooner(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  setFlagsFromString('--heap-growing-percent=10');
  // The area for new objects would otherwise grow to 128 MB on Node 24.
  setFlagsFromString('--semi-space-growth-factor=1');
}
