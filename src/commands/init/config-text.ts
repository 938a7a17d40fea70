import { addTo } from '../../project/config/edit.js';
import { readWrittenAddress } from '../../project/config/written-address.js';
import { configLayers } from '../../project/presets/inherit.js';
import { parseAddress } from '../../sources/address.js';
import { withoutPersonalName } from '../../sources/address-forms.js';
import { loadWithPresets } from '../../sync/resolve/presets.js';
import { refuseCredentials } from '../shared/source-argument.js';
import type { SourceLookup } from '../shared/source-lookup.js';
import { FOREIGN_LOCK, type ImportedSource } from './import-lock.js';

/** Something to choose, with the evidence for it if it is proposed. */
export interface Proposal {
  readonly name: string;
  readonly evidence: string | undefined;
  readonly ref?: string;
}

const DEFAULT_BUDGET = 2000;
const MIRROR_LINES = [
  '# An edit to any copy of a skill, and a skill that you write yourself, reach every agent.',
  'mirror: true',
];

export function formatConfig(
  registryLine: string,
  agents: readonly string[],
  categories: readonly Proposal[],
  sources: readonly ImportedSource[],
  schemaPath: string | undefined,
): string {
  const entries = categories.flatMap(({ name, evidence, ref }) => [
    `  ${name}:${evidence ? ` # ${evidence.replace(/\s/g, ' ')}` : ''}`,
    ...(ref ? [`    ref: ${JSON.stringify(ref).replace(/^"([a-z][\w./-]*)"$/i, '$1')}`] : []),
  ]);
  const text = [
    ...(schemaPath ? [`# yaml-language-server: $schema=${schemaPath}`] : []),
    '# The skills that coding agents get here. `skills sync` installs them; `skills update` moves to newer ones.',
    `${registryLine}agents: [${agents.join(', ')}]`,
    '',
    ...MIRROR_LINES,
    '',
    '# Categories of the registry. Each takes ref, include and exclude; `skills list --available` shows the rest.',
    'skills:',
    ...entries,
    '',
    '# Agents list skills worth this many tokens at start-up, and reach the others through AGENTS.md.',
    'context:',
    `  budget: ${DEFAULT_BUDGET}`,
    '',
  ].join('\n');
  return sources.length > 0
    ? addTo(`${text}\n# From ${FOREIGN_LOCK}.\nsources:\n`, ['sources'], JSON.parse(JSON.stringify(sources)))
    : text;
}

/** A preset as the config holds it. A local path is typed from the working folder, which for `init` is the project's. */
function presetEntryFor(written: string, lookup: SourceLookup): string {
  const { from } = readWrittenAddress(written, lookup.cwd, '--extends');
  refuseCredentials(parseAddress(from, lookup.cwd, '--extends'));
  return withoutPersonalName(written.trim());
}

/**
 * A config that extends these presets. It sets `agents` only if the user gave some or no preset does, and `mirror` only
 * if no preset does.
 */
export async function formatConfigWithPresets(
  presets: readonly string[],
  registryLine: string,
  agents: { readonly areGiven: boolean; choose(): Promise<string[]> },
  lookup: SourceLookup,
): Promise<string> {
  const { project } = lookup.loaded;
  const comment =
    '# This project gets the skills of these presets. `skills add` adds its own, and `skills update` moves to newer ones.\n';
  const head =
    comment + addTo('', [], { extends: presets.map((preset) => presetEntryFor(preset, lookup)) }) + registryLine;
  const { loaded } = await loadWithPresets(project, lookup.access, { configText: head });
  const { layers } = configLayers(project, head, loaded.presets);
  const isInherited = (key: 'agents' | 'mirror'): boolean =>
    layers.some(({ file }) => (file.raw[key] ?? undefined) !== undefined);
  const lines = [
    ...(agents.areGiven || !isInherited('agents') ? [`agents: [${(await agents.choose()).join(', ')}]`] : []),
    ...(isInherited('mirror') ? [] : ['', ...MIRROR_LINES]),
  ];
  return head + lines.map((line) => `${line}\n`).join('');
}
