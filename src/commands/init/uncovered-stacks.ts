import { groupBy } from '../../base/collections.js';
import type { Notice } from '../../base/errors.js';
import { listOf } from '../../base/text.js';
import type { Stack } from '../../project/detect/stacks.js';

interface PublicSource {
  /** What to give to `skills add`. */
  readonly address: string;
  /** Who publishes the source. A stack's own makers are preferred. */
  readonly by: string;
}

const FLUTTER: PublicSource = { address: 'flutter/agent-plugins/skills', by: 'the Flutter team' };

/** Each of these was installed with `skills add`. docs/reference/built-in-skills.md names the commits. */
const PUBLIC_SOURCES: Readonly<Record<string, PublicSource>> = {
  android: { address: 'android/skills', by: 'the Android team' },
  angular: { address: 'angular/skills', by: 'the Angular team' },
  dart: FLUTTER,
  flutter: FLUTTER,
  ios: { address: 'twostraws/SwiftUI-Agent-Skill', by: 'a third party' },
  kotlin: { address: 'Kotlin/kotlin-agent-skills', by: 'the Kotlin team' },
  laravel: { address: 'laravel/agent-skills', by: 'the Laravel team' },
  'react-native': { address: 'expo/skills', by: 'the Expo team' },
  'spring-boot': { address: 'sivaprasadreddy/sivalabs-agent-skills@spring-boot', by: 'a third party' },
  svelte: { address: 'sveltejs/ai-tools', by: 'the Svelte team' },
};

/** Names the project's stacks for which a registry has no category, and says where else skills for them can be had. */
export function uncoveredStackNotices(
  stacks: readonly Stack[],
  registry: { readonly label: string; readonly categories: readonly string[] },
  builtInCategories: readonly string[],
): Notice[] {
  const adviceOn = (stack: string): string => {
    const source = PUBLIC_SOURCES[stack];
    if (source) return ` \`skills add ${source.address} --list\` shows skills by ${source.by}.`;
    return builtInCategories.includes(stack) ? ' `skills add built-in --list` shows the built-in skills.' : '';
  };
  const uncovered = stacks
    .filter(({ names }) => !names.some((name) => registry.categories.includes(name)))
    .map(({ names: [name = ''] }) => name);
  return [...groupBy(uncovered, adviceOn)].map(([advice, names]) => ({
    level: 'info',
    code: 'stack_not_covered',
    message: `This project uses ${listOf(names)}, for which ${registry.label} has no category.${advice}`,
  }));
}
