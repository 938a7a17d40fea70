import { decode } from '../../base/encoding.js';
import { joinPath } from '../../base/paths.js';
import { type AuthoredFolder, parsedSkills } from '../authored-folder.js';
import { EVALS_FILE } from '../evals-file.js';
import { BODY_PLACEHOLDER, descriptionPlaceholder, requestPlaceholder } from '../placeholders.js';
import { findLine, type Problem } from '../problem.js';

/** Finds what `skills new` wrote for the author to replace. */
export function checkPlaceholders({ skills, disk }: AuthoredFolder): Problem[] {
  const [bodyOpening = ''] = BODY_PLACEHOLDER.split('\n');
  return parsedSkills(skills).flatMap(({ file, path, folder, parsed: { text } }) => {
    const evalsFile = joinPath(path, EVALS_FILE);
    const evals = decode(disk.readOrEmpty(evalsFile));
    const places = [
      {
        subject: 'description',
        file,
        text,
        placeholder: descriptionPlaceholder(folder),
        advice: 'say what the skill covers, and when to use it',
      },
      { subject: 'comment', file, text, placeholder: bodyOpening, advice: 'replace it with the skill itself' },
      {
        subject: 'request',
        file: evalsFile,
        text: evals,
        placeholder: `"${requestPlaceholder(folder)}"`,
        advice: 'replace it with requests that people would type',
      },
    ];
    return places
      .filter((place) => place.text.includes(place.placeholder))
      .map(
        (place): Problem => ({
          level: 'warning',
          rule: 'placeholder',
          file: place.file,
          line: findLine(place.text, place.placeholder),
          message: `this is the ${place.subject} that \`skills new\` wrote; ${place.advice}`,
          subject: place.subject,
        }),
      );
  });
}
