import { joinPath, parentOf } from '../../base/paths.js';
import type { Ecosystem } from '../../model/needs.js';
import { IOS_PLATFORM } from './manifests.js';
import { hasPackage, type Manifest, type ProjectSurvey } from './survey.js';

export type Packages = Readonly<Partial<Record<Ecosystem, readonly string[]>>>;

export const FRAMEWORKS = {
  react: { npm: ['react', 'next', 'react-native', 'expo'] },
  'react-native': { npm: ['react-native', 'expo'] },
  nextjs: { npm: ['next'] },
  vue: { npm: ['vue', 'nuxt'] },
  svelte: { npm: ['svelte', '@sveltejs/kit'] },
  angular: { npm: ['@angular/core'] },
  nestjs: { npm: ['@nestjs/core', '@nestjs/common'] },
  flutter: { pub: ['flutter'] },
  'spring-boot': { maven: ['org.springframework.boot*'] },
  android: { maven: ['com.android.*', 'androidx.*'] },
  ios: { swift: [IOS_PLATFORM] },
  laravel: { composer: ['laravel/framework', 'laravel/lumen-framework', 'illuminate/*'] },
} as const satisfies Record<string, Packages>;

export const DRIVERS = {
  postgresql: {
    npm: [
      'pg',
      'pg-promise',
      'postgres',
      'slonik',
      '@neondatabase/serverless',
      '@vercel/postgres',
      '@prisma/adapter-pg',
      '@supabase/supabase-js',
      '@mikro-orm/postgresql',
    ],
    pypi: ['psycopg*', 'asyncpg', 'pg8000'],
    go: ['github.com/lib/pq', 'github.com/jackc/pgx*', 'gorm.io/driver/postgres'],
    maven: ['org.postgresql:*'],
    composer: ['ext-pgsql', 'ext-pdo_pgsql'],
    pub: ['postgres'],
    cargo: ['postgres', 'tokio-postgres'],
    gem: ['pg'],
    swift: ['postgres-nio', 'fluent-postgres-driver'],
  },
  mongodb: {
    npm: ['mongodb', 'mongoose', '@nestjs/mongoose'],
    pypi: ['pymongo', 'motor', 'mongoengine', 'beanie'],
    go: ['go.mongodb.org/*'],
    maven: ['org.mongodb:*', '*data-mongodb*'],
    composer: ['mongodb/*', 'ext-mongodb'],
    pub: ['mongo_dart'],
    cargo: ['mongodb'],
    gem: ['mongo', 'mongoid'],
    swift: ['mongokitten'],
  },
  redis: {
    npm: ['redis', 'ioredis', '@redis/client', '@upstash/redis', '@keyv/redis', 'bullmq'],
    pypi: ['redis', 'aioredis', 'django-redis'],
    go: ['*/go-redis*', 'github.com/gomodule/redigo', 'github.com/redis/*'],
    maven: ['redis.clients:*', 'io.lettuce:*', 'org.redisson:*', '*data-redis*'],
    composer: ['predis/predis', 'ext-redis', 'laravel/horizon'],
    pub: ['redis'],
    cargo: ['redis'],
    gem: ['redis'],
    swift: ['redis', 'redistack'],
  },
} as const satisfies Record<string, Packages>;

export const NODE_ORMS = [
  'typeorm',
  '@nestjs/typeorm',
  'prisma',
  '@prisma/client',
  'sequelize',
  '@nestjs/sequelize',
  'mongoose',
  '@nestjs/mongoose',
  '@mikro-orm/*',
  'drizzle-orm',
  'knex',
  'kysely',
];

const OTHER_DATABASES: Packages = {
  npm: [...NODE_ORMS, 'mysql2', 'better-sqlite3', 'sqlite3'],
  pypi: ['sqlalchemy', 'sqlmodel', 'pymysql', 'mysqlclient'],
  go: ['gorm.io/*', 'github.com/go-sql-driver/mysql', 'github.com/jmoiron/sqlx'],
  maven: ['*mysql-connector*', '*starter-data-jpa', '*starter-jdbc'],
  cargo: ['sqlx', 'diesel'],
  gem: ['mysql2', 'sqlite3'],
};

type Test = (manifest: Manifest, beside: (path: string) => boolean) => boolean;

const uses =
  (...tables: Packages[]): Test =>
  (manifest) =>
    tables.some((table) => hasPackage(manifest, table[manifest.ecosystem] ?? []));
const is =
  (ecosystem: Ecosystem): Test =>
  (manifest) =>
    manifest.ecosystem === ecosystem;
const typescript: Test = (manifest, beside) =>
  manifest.ecosystem === 'npm' && (manifest.packages.includes('typescript') || beside('tsconfig.json'));
const kotlin: Test = (manifest, beside) =>
  manifest.ecosystem === 'maven' &&
  (hasPackage(manifest, ['org.jetbrains.kotlin*', 'kotlin*', '*-ktx', 'androidx.compose*']) ||
    beside('src/main/kotlin'));

/** `names` are what registries call the category. A stack with `unless` is a default that the other one replaces. */
const STACKS: readonly { names: readonly string[]; test: Test; unless?: string }[] = [
  { names: ['typescript'], test: typescript },
  { names: ['javascript'], test: is('npm'), unless: 'typescript' },
  { names: ['dart'], test: is('pub') },
  { names: ['golang', 'go'], test: is('go') },
  { names: ['python'], test: is('pypi') },
  { names: ['php'], test: is('composer') },
  { names: ['kotlin'], test: kotlin },
  { names: ['java'], test: is('maven'), unless: 'kotlin' },
  { names: ['swift'], test: is('swift') },
  { names: ['rust'], test: is('cargo') },
  {
    names: ['ruby'],
    test: (manifest) => manifest.ecosystem === 'gem' && !hasPackage(manifest, ['cocoapods', 'fastlane']),
  },
  ...Object.entries(FRAMEWORKS).map(([name, packages]) => ({
    names: [name, name.replace(/js$|-boot$/, '')],
    test: uses(packages),
  })),
  { names: ['database', 'databases'], test: uses(...Object.values(DRIVERS), OTHER_DATABASES) },
];

export interface Stack {
  readonly names: readonly string[];
  /** The manifests that show it. */
  readonly evidence: readonly string[];
}

export function detectStacks({ manifests, exists }: ProjectSurvey): Stack[] {
  const found = STACKS.map(({ names, test, unless }) => {
    const evidence = manifests.filter((manifest) =>
      test(manifest, (path) => exists(joinPath(parentOf(manifest.path), path))),
    );
    return { names, unless, evidence: evidence.map((manifest) => manifest.path) };
  }).filter(({ evidence }) => evidence.length > 0);
  return found.filter(({ unless }) => !found.some(({ names }) => names[0] === unless));
}
