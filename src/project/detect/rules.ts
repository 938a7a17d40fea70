import { unique } from '../../base/collections.js';
import { joinPath, parentOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { DependencyRule } from '../../model/needs.js';
import { dependsOn, type Manifest } from './packages.js';
import { DATABASE_DRIVERS, FRAMEWORKS, NODE_ORMS, type PackagePatterns } from './stacks.js';
import type { ProjectSurvey } from './survey.js';

const needs = (packages: PackagePatterns, more: Partial<DependencyRule> = {}): DependencyRule => ({
  packages,
  folders: [],
  rivals: [],
  ...more,
});
const npm = (...names: string[]): DependencyRule => needs({ npm: names });
const pub = (...names: string[]): DependencyRule => needs({ pub: names });
const maven = (...names: string[]): DependencyRule => needs({ maven: names });
const nextjsFolder = (name: string): DependencyRule => needs(FRAMEWORKS.nextjs, { folders: [name, `src/${name}`] });

const UI_FRAMEWORKS = ['react', 'vue', 'nuxt', 'svelte', '@sveltejs/kit', '@angular/core', 'solid-js'];
const REACT_RIVALS = UI_FRAMEWORKS.filter((name) => name !== 'react');
const STATE_LIBRARIES = npm(
  'redux',
  'react-redux',
  '@reduxjs/toolkit',
  'zustand',
  'jotai',
  'recoil',
  'mobx*',
  'valtio',
  'xstate',
  '@xstate/*',
  '@tanstack/react-query',
  'swr',
  '@legendapp/state',
);
const NAVIGATION_LIBRARIES = npm(
  '@react-navigation/*',
  'expo-router',
  'react-native-navigation',
  'react-router*',
  '@tanstack/react-router',
);

/**
 * These rules apply to a registry that states none of its own. A key is a category, or `category/skill` with the
 * category's prefix removed from the skill's name.
 */
export const BUILT_IN_RULES: ReadonlyMap<string, DependencyRule> = new Map(
  Object.entries({
    react: needs(FRAMEWORKS.react, { rivals: REACT_RIVALS }),
    'react-native': needs(FRAMEWORKS['react-native'], { rivals: REACT_RIVALS }),
    nextjs: needs(FRAMEWORKS.nextjs, { rivals: [...REACT_RIVALS, '@remix-run/*', 'gatsby'] }),
    vue: needs(FRAMEWORKS.vue, { rivals: UI_FRAMEWORKS }),
    svelte: needs(FRAMEWORKS.svelte, { rivals: UI_FRAMEWORKS }),
    angular: needs(FRAMEWORKS.angular, { rivals: UI_FRAMEWORKS }),
    nestjs: needs(FRAMEWORKS.nestjs, { rivals: ['express', 'fastify', 'koa', 'hono', '@hapi/hapi', '@adonisjs/core'] }),
    laravel: needs(FRAMEWORKS.laravel, {
      rivals: ['symfony/framework-bundle', 'cakephp/cakephp', 'yiisoft/yii2', 'slim/slim'],
    }),
    'spring-boot': needs(FRAMEWORKS['spring-boot'], {
      rivals: ['io.quarkus*', 'io.micronaut*', 'io.ktor:ktor-server*'],
    }),

    'flutter/riverpod-state-management': pub('*riverpod*'),
    'flutter/bloc-state-management': pub('bloc', '*_bloc'),
    'flutter/getx-navigation': pub('get'),
    'flutter/getx-state-management': pub('get'),
    'flutter/auto-route-navigation': pub('auto_route'),
    'flutter/go-router-navigation': pub('go_router'),
    'flutter/retrofit-networking': pub('retrofit'),
    'nestjs/caching': npm('cache-manager', '@nestjs/cache-manager'),
    'nestjs/database': npm(...NODE_ORMS),
    'nestjs/bullmq': npm('bullmq', '@nestjs/bullmq'),
    'nextjs/pages-router': nextjsFolder('pages'),
    'nextjs/server-components': nextjsFolder('app'),
    'nextjs/server-actions': nextjsFolder('app'),
    'nextjs/i18n': npm(
      'next-intl',
      '*i18n*',
      'react-intl',
      'next-translate',
      'next-international',
      '@lingui/*',
      '@formatjs/*',
    ),
    'react/state-management': STATE_LIBRARIES,
    'react/navigation': NAVIGATION_LIBRARIES,
    'react-native/state-management': STATE_LIBRARIES,
    'react-native/navigation': NAVIGATION_LIBRARIES,
    'react-native/navigation-v6': NAVIGATION_LIBRARIES,
    'android/compose': maven(
      'androidx.compose*',
      'org.jetbrains.compose*',
      'org.jetbrains.kotlin.plugin.compose',
      'androidx.*-compose',
    ),
    'android/di': maven('com.google.dagger*', 'dagger.hilt*', 'androidx.hilt*'),
    'android/persistence': maven('androidx.room*'),
    'android/networking': maven('com.squareup.retrofit*'),
    'laravel/background-processing': needs({ composer: ['laravel/horizon'] }),
    'database/postgresql': needs(DATABASE_DRIVERS.postgresql),
    'database/mongodb': needs(DATABASE_DRIVERS.mongodb),
    'database/redis': needs(DATABASE_DRIVERS.redis),
  }),
);

/** The name to show for a pattern: `riverpod` for `*riverpod*`, and `@xstate` for `@xstate/*`. */
function displayName(pattern: string): string {
  return pattern.replace(/^\*\W?|[:./_-]?\*$/g, '');
}

function missingFolderReason(
  rule: DependencyRule,
  manifests: readonly Manifest[],
  survey: ProjectSurvey,
): string | undefined {
  const paths = manifests.flatMap(({ path }) => rule.folders.map((folder) => joinPath(parentOf(path), folder)));
  return paths.some(survey.exists) ? undefined : `no ${rule.folders[0]}/ folder`;
}

function missingPackageReason(rule: DependencyRule, manifests: readonly Manifest[]): string | undefined {
  const [wanted, ...alternatives] = unique(manifests.flatMap(({ ecosystem }) => rule.packages[ecosystem] ?? []));
  const name = wanted && displayName(wanted);
  if (rule.rivals.length === 0) {
    const paths = manifests.map(({ path }) => path);
    return `no ${name}${alternatives.length > 0 ? ' or the like' : ''} in ${firstFew(paths, 2)}`;
  }
  for (const manifest of manifests) {
    const rival = rule.rivals.find((pattern) => dependsOn(manifest, [pattern]));
    if (rival) return `${manifest.path} has ${rival}, and no ${name}`;
  }
  return undefined;
}

/**
 * The reason why a rule leaves a skill out of the project, if it does. A rule applies only if the project has a
 * manifest in one of the rule's ecosystems, and all such manifests could be read.
 */
export function unmetReason(rule: DependencyRule, survey: ProjectSurvey): string | undefined {
  const relevant = survey.manifests.filter(({ ecosystem }) => ecosystem in rule.packages);
  if (relevant.length === 0) return undefined;
  if (relevant.some(({ ecosystem }) => survey.unreadableEcosystems.has(ecosystem))) return undefined;
  const matching = relevant.filter((manifest) => dependsOn(manifest, rule.packages[manifest.ecosystem] ?? []));
  if (rule.folders.length > 0) return missingFolderReason(rule, matching.length > 0 ? matching : relevant, survey);
  return matching.length > 0 ? undefined : missingPackageReason(rule, relevant);
}
