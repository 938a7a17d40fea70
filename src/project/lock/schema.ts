import * as z from 'zod/mini';
import { isFullCommitId } from '../../model/commit-id.js';
import { isValidName } from '../../model/names.js';

const optionalText = z.optional(z.string());
const texts = z.array(z.string());
const flag = z.optional(z.boolean());
const name = z.string().check(z.refine(isValidName));
const hashesByPath = z.record(z.string(), z.string());
const commit = z.optional(z.string().check(z.refine(isFullCommitId)));
const digest = z.optional(z.string().check(z.regex(/^sha256:[\da-f]{64}$/)));

const revision = { commit, digest, date: optionalText, branch: flag, package: optionalText };

export const sourcesSchema = z.record(z.string(), z.object(revision));

export const lockSchema = z.object({
  agents: texts,
  registered: z.optional(texts),
  presets: z.optional(z.record(z.string(), z.object({ ...revision, settings: z.record(z.string(), z.unknown()) }))),
  sources: sourcesSchema,
  categories: z.record(
    name,
    z.object({
      suffixes: z.optional(texts),
      broad: z.optional(texts),
      base: optionalText,
      about: optionalText,
      isAboutConfigured: z.optional(z.boolean()),
      workspaces: z.optional(texts),
      version: optionalText,
      updated: optionalText,
    }),
  ),
  skills: z.record(
    name,
    z.object({
      source: z.string(),
      path: z.string(),
      category: name,
      renamed: flag,
      workflow: flag,
      subagent: flag,
      plugin: z.optional(name),
      unpublished: flag,
      preset: optionalText,
      paths: z.optional(texts),
      foundations: z.optional(texts),
      folders: texts,
      files: hashesByPath,
    }),
  ),
  bases: z.optional(z.record(z.string(), z.object({ hash: z.string(), commit, digest }))),
  originals: z.optional(z.record(z.string(), z.string())),
  mirrored: z.optional(hashesByPath),
  files: hashesByPath,
});

export type LockDocument = z.infer<typeof lockSchema>;
