import { type Notice, warning } from '../../base/errors.js';
import type { Config } from '../../project/config/types.js';

/** A preset's pin is there for all its projects, so it is no fault if one of them lacks the skill. */
export function unusedPinNotices(
  { pins, requests }: Config,
  selected: readonly { readonly name: string; readonly category: string }[],
): Notice[] {
  return pins
    .filter(
      ({ name, preset }) =>
        !preset &&
        !requests.some((request) => request.name === name || request.rename.has(name)) &&
        !selected.some((skill) => skill.name === name || skill.category === name),
    )
    .map(({ name, refWhere }) =>
      warning(
        'pin_unused',
        `${refWhere}: the pin "${name}" names nothing that is installed`,
        `\`skills unpin ${name}\` removes it.`,
      ),
    );
}
