import { joinPath, parentOf } from '../../base/paths.js';
import { firstFew } from '../../base/text.js';
import type { Needs } from '../../model/needs.js';
import { DRIVERS, FRAMEWORKS, NODE_ORMS, type Packages } from './stacks.js';
import { hasPackage, type ProjectSurvey } from './survey.js';

const needs = (packages: Packages, more: Partial<Needs> = {}): Needs => ({
  packages,
  folders: [],
  rivals: [],
  ...more,
});
const npm = (...names: string[]): Needs => needs({ npm: names });
const pub = (...names: string[]): Needs => needs({ pub: names });
const maven = (...names: string[]): Needs => needs({ maven: names });
const nextFolder = (name: string): Needs => needs(FRAMEWORKS.nextjs, { folders: [name, `src/${name}`] });

const UI = ['react', 'vue', 'nuxt', 'svelte', '@sveltejs/kit', '@angular/core', 'solid-js'];
const NOT_REACT = UI.filter((name) => name !== 'react');
const STORE = npm(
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
const NAVIGATION = npm(
  '@react-navigation/*',
  'expo-router',
  'react-native-navigation',
  'react-router*',
  '@tanstack/react-router',
);

/** For a registry that states no rules. Keys are a category, or `category/skill` without the category's prefix. */
export const BUILT_IN_RULES: ReadonlyMap<string, Needs> = new Map(
  Object.entries({
    react: needs(FRAMEWORKS.react, { rivals: NOT_REACT }),
    'react-native': needs(FRAMEWORKS['react-native'], { rivals: NOT_REACT }),
    nextjs: needs(FRAMEWORKS.nextjs, { rivals: [...NOT_REACT, '@remix-run/*', 'gatsby'] }),
    vue: needs(FRAMEWORKS.vue, { rivals: UI }),
    svelte: needs(FRAMEWORKS.svelte, { rivals: UI }),
    angular: needs(FRAMEWORKS.angular, { rivals: UI }),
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
    'nextjs/pages-router': nextFolder('pages'),
    'nextjs/server-components': nextFolder('app'),
    'nextjs/server-actions': nextFolder('app'),
    'nextjs/i18n': npm(
      'next-intl',
      '*i18n*',
      'react-intl',
      'next-translate',
      'next-international',
      '@lingui/*',
      '@formatjs/*',
    ),
    'react/state-management': STORE,
    'react/navigation': NAVIGATION,
    'react-native/state-management': STORE,
    'react-native/navigation': NAVIGATION,
    'react-native/navigation-v6': NAVIGATION,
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
    'database/postgresql': needs(DRIVERS.postgresql),
    'database/mongodb': needs(DRIVERS.mongodb),
    'database/redis': needs(DRIVERS.redis),
  }),
);

/** Why a rule leaves something out of this project, if it does. It says nothing where the project has no such manifest. */
export function unmetReason(rule: Needs, { manifests, unsure, exists }: ProjectSurvey): string | undefined {
  const relevant = manifests.filter(({ ecosystem }) => ecosystem in rule.packages);
  if (relevant.length === 0 || relevant.some(({ ecosystem }) => unsure.has(ecosystem))) return undefined;
  const having = relevant.filter((manifest) => hasPackage(manifest, rule.packages[manifest.ecosystem] ?? []));
  if (rule.folders.length > 0) {
    const places = (having.length > 0 ? having : relevant).flatMap(({ path }) =>
      rule.folders.map((folder) => joinPath(parentOf(path), folder)),
    );
    return places.some(exists) ? undefined : `no ${rule.folders[0]}/ folder`;
  }
  if (having.length > 0) return undefined;
  const wanted = [...new Set(relevant.flatMap(({ ecosystem }) => rule.packages[ecosystem] ?? []))].map((name) =>
    name.replace(/^\*\W?|[:./_-]?\*$/g, ''),
  );
  if (rule.rivals.length === 0)
    return `no ${wanted[0]}${wanted.length > 1 ? ' or the like' : ''} in ${firstFew(
      relevant.map(({ path }) => path),
      2,
    )}`;
  const rival = relevant.flatMap((manifest) =>
    rule.rivals.filter((name) => hasPackage(manifest, [name])).map((name) => `${manifest.path} has ${name}`),
  )[0];
  return rival && `${rival}, and no ${wanted[0]}`;
}
