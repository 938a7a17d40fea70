import { unique } from '../../base/collections.js';
import { splitList } from '../../model/front-matter/lists.js';

// An entry with `inherited: true` adjusts the entry of a preset. It holds only what the project does differently, so
// that whatever else the preset changes later still arrives.

type Values = Readonly<Record<string, unknown>>;

export const LIST_KEYS = ['include', 'exclude', 'plugins'];

function namesIn(list: unknown): string[] {
  return typeof list === 'string' ? splitList(list) : Array.isArray(list) ? list.filter(Boolean) : [];
}

/** The values of an adjusting entry, with each of its lists applied to the inherited one. */
export function applyAdjustment(inherited: Values, { inherited: _, ...adjustment }: Values): Values {
  const lists = LIST_KEYS.filter((key) => key in adjustment).map((key) => {
    const changes = namesIn(adjustment[key]);
    const names = unique([...namesIn(inherited[key]), ...changes.filter((name) => !name.startsWith('!'))]);
    return [key, names.filter((name) => !changes.includes(`!${name}`))];
  });
  return { ...adjustment, ...Object.fromEntries(lists) };
}

/** The list of an adjusting entry that turns an inherited list into the wanted one. */
export function listAdjustment(inherited: unknown, wanted: unknown): string[] {
  const [before, after] = [namesIn(inherited), namesIn(wanted)];
  const lifted = before.filter((name) => !after.includes(name) && !after.includes('*')).map((name) => `!${name}`);
  return [...after.filter((name) => !before.includes(name)), ...lifted];
}
