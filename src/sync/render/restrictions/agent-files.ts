import { withPlaceholderNote } from '../../../agents/placeholder-note.js';
import { withPreloadNote } from '../../../agents/preload-note.js';
import type { Prompt } from '../../../agents/prompt-files.js';
import { SETTINGS_FORMATS } from '../../../agents/settings/formats.js';
import { translateSettings } from '../../../agents/settings/translate.js';
import type { PromptFiles } from '../../../agents/table.js';
import type { Corrections } from '../../../model/corrections.js';
import { type PromptSettings, readPromptSettings } from '../../../model/restrictions/settings.js';
import type { ParsedSkill } from '../../../model/skill.js';

/** The settings of a workflow or a sub-agent. `manualOnly` is set where a file beside it may be what says so. */
export function settingsOf({ frontMatter }: ParsedSkill, manualOnly: boolean | undefined): PromptSettings {
  const settings = readPromptSettings(frontMatter.data);
  return manualOnly ? { ...settings, manualOnly } : settings;
}

/** Adds the author's settings to a prompt, and writes its placeholders, as one agent reads them. */
export function adaptPrompt(
  prompt: Prompt,
  settings: PromptSettings,
  format: PromptFiles,
  corrections: Corrections,
): Prompt {
  const { dialect, argumentsPlaceholder, isTemplate } = format;
  let { body } = prompt;
  // Gemini has no escape for a placeholder, but one with spaces inside is plain text to it.
  if (isTemplate && corrections.has('gemini')) body = body.replace(/\$\{(\w+)\}/g, (_, word) => `\${ ${word} }`);
  if (!corrections.has('restrictions')) return { ...prompt, body };
  if (dialect.endsWith('-command')) body = withPlaceholderNote(body, settings, format);
  else if (!SETTINGS_FORMATS[dialect].keys?.skills) body = withPreloadNote(body, settings);
  if (argumentsPlaceholder) body = body.replace(/\$ARGUMENTS\b/g, () => argumentsPlaceholder);
  return { ...prompt, body, settings: translateSettings(settings, SETTINGS_FORMATS[dialect]).fields };
}
