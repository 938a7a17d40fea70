import type { LoadedProject } from '../../project/load.js';
import { versionOf } from '../../project/lock/lock.js';
import { pinnableNamesOf } from '../../project/lock/request-of.js';
import { readDisabled, readPersonalLock } from '../../project/personal.js';

/** Why a project has a skill, and what holds or hides it. A key that does not apply is absent. */
export interface Provenance {
  /** The label of the preset that asks for it. */
  readonly preset?: string;
  /** It is set if only the personal config asks for it. */
  readonly personal?: boolean;
  /** The version that a pin holds it at. */
  readonly pinned?: string;
  /** It is set if the user has switched it off. */
  readonly disabled?: boolean;
}

export function provenanceFinder(loaded: LoadedProject): (name: string) => Provenance {
  const { project, disk, config, lock } = loaded;
  const [personalLock, disabled] = [readPersonalLock(project, disk), readDisabled(loaded)];
  return (name) => {
    const skill = lock.skills.get(name);
    const isPinned =
      skill && config.pins.some((pin) => pinnableNamesOf(name, config.requests, lock).includes(pin.name));
    return {
      preset: config.presets.find(({ identity }) => identity === skill?.preset)?.label,
      personal: (!skill && personalLock?.skills.has(name)) || undefined,
      pinned: isPinned ? versionOf(lock, skill?.source) : undefined,
      disabled: disabled.has(name) || undefined,
    };
  };
}
