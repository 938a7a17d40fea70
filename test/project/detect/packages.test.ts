import { expect, test } from 'vitest';
import { dependsOn } from '../../../src/project/detect/packages.js';

test.each([
  ['React', 'react', true],
  ['react', 'react-dom', false],
  ['*riverpod*', 'riverpod', true],
  ['*_bloc', 'flutter_bloc_test', false],
  ['*i18n*', '@nuxtjs/i18n', true],
  ['@xstate/*', '@xstate/react', true],
  ['@xstate/*', '@xstate-like/react', false],
  ['github.com/jackc/pgx*', 'github.com/jackc/pgx/v5', true],
  ['*/go-redis*', 'github.com/redis/go-redis/v9', true],
  ['org.postgresql:*', 'org.postgresql:postgresql', true],
  ['androidx.*', 'androidx-core', false],
  ['ab*ba', 'aba', false],
])('the pattern %s against the package %s gives %s', (pattern, name, expected) => {
  expect(dependsOn({ packages: [name] }, [pattern])).toBe(expected);
});
