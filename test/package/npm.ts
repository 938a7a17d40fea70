import { isWindows, start } from '../support/world.js';

/** npm itself keeps the real environment, which says where packages come from. */
export function npmEnvironment() {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local)|BUILD_MAPS)/.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    HOME: process.env.REAL_HOME,
    npm_config_audit: 'false',
    npm_config_prefer_offline: 'true',
  };
}

/** The variables with which npm finds its packages under a scratch home. */
export function npmSettings() {
  const { HOME, ...variables } = npmEnvironment();
  const settings = Object.entries(variables).filter(([name]) => /^npm_config_|_proxy$|CERT/i.test(name));
  return { npm_config_userconfig: `${HOME}/.npmrc`, npm_config_cache: `${HOME}/.npm`, ...Object.fromEntries(settings) };
}

export async function npm(folder, ...args) {
  const result = await start('npm', args, { cwd: folder.root, env: npmEnvironment(), shell: isWindows });
  if (result.code !== 0) throw new Error(result.text);
  return result.stdout;
}
