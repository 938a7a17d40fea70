import type { Hooks } from '../../agents/hooks.js';
import { COMMAND_MODULE, type CommandForm, launcherFor, PACKAGE_NAME } from '../../project/launcher.js';

// Settings files are committed, so one command line has to serve every teammate's system, shell and working folder.

/** The forms that release 0.1.0 wrote. They are still recognised, so that a sync can upgrade or remove them. */
const EARLIER_FORMS = ['earlier-on-path', 'earlier-own-copy'] as const;

export type KnownForm = CommandForm | (typeof EARLIER_FORMS)[number];
export const KNOWN_FORMS: readonly KnownForm[] = ['on-path', 'own-copy', 'yarn-copy', ...EARLIER_FORMS];

export function isEarlierForm(form: KnownForm | undefined): boolean {
  return EARLIER_FORMS.some((earlier) => earlier === form);
}

const EARLIER_COMMAND_PATH = `node_modules/${COMMAND_MODULE}`;

/**
 * Makes a hook succeed even where its program is not installed, since some agents block a prompt whose hook fails.
 * Windows PowerShell 5.1 has no `||`. It and sh end at the first `exit`, and never reach the quoted text. cmd knows
 * neither `;` nor single quotes, so it hands them to the hook, which ignores them, and ends at the second `exit`.
 */
const ALWAYS_SUCCEED = "; exit 0 ; '& exit 0 & rem'";

export function hookCommands(agentId: string, { root, takesOneCommand }: Hooks): Record<KnownForm, string> {
  const call = `${PACKAGE_NAME} hook ${agentId}`;
  const finished = (command: string): string => (takesOneCommand ? command : `${command} ${ALWAYS_SUCCEED}`);
  const ownCopy = (form: 'own-copy' | 'yarn-copy'): string =>
    finished(`node -e "try{${launcherFor(form, root)}}catch{}" ${call}`);
  const earlierPath = root ? `"\${${root}:-.}/${EARLIER_COMMAND_PATH}"` : EARLIER_COMMAND_PATH;
  return {
    'on-path': finished(
      takesOneCommand ? `node -e "child_process.spawnSync('${call}',{shell:true,stdio:[0,1]})"` : call,
    ),
    'own-copy': ownCopy('own-copy'),
    'yarn-copy': ownCopy('yarn-copy'),
    'earlier-on-path': `${call} || exit 0`,
    'earlier-own-copy': `node ${earlierPath} hook ${agentId} || exit 0`,
  };
}

/** The program and the arguments of the MCP server, which agents start without a shell. */
export const SERVER_COMMANDS: Readonly<Record<KnownForm, readonly [program: string, ...args: string[]]>> = {
  'on-path': [PACKAGE_NAME, 'mcp'],
  'own-copy': ['node', '-e', launcherFor('own-copy'), PACKAGE_NAME, 'mcp'],
  'yarn-copy': ['node', '-e', launcherFor('yarn-copy'), PACKAGE_NAME, 'mcp'],
  'earlier-on-path': [PACKAGE_NAME, 'mcp'],
  'earlier-own-copy': ['node', EARLIER_COMMAND_PATH, 'mcp'],
};
