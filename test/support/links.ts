import { posix } from 'node:path';
import picomatch from 'picomatch';

/** A file's relative Markdown links, found without the code under test. */
export function linksIn(folder, file) {
  return [...folder.read(file).matchAll(/\]\(([^)\s#]+)[^)]*\)/g)]
    .filter(([, target]) => !/^[a-z]+:|^\//i.test(target))
    .map(([, target]) => ({ target, resolves: folder.has(posix.join(posix.dirname(file), decodeURI(target))) }));
}

export function deadLinks(folder, files) {
  return files.flatMap((file) =>
    linksIn(folder, file).flatMap(({ target, resolves }) => (resolves ? [] : `${file}: ${target}`)),
  );
}

/** Skill name to the section of an index that lists it. */
export function sectionsOf(index) {
  const sections = {};
  let section;
  for (const line of index.split('\n')) {
    section = line.match(/^## (File|Keyword) Match/)?.[1] ?? section;
    const name = line.match(/^\| \**\[?([a-z0-9][\w-]*)/)?.[1];
    if (name && section) sections[name] = section;
  }
  return sections;
}

export function routerOf(project) {
  return project.read('AGENTS.md').match(/<!-- SKILLS_INDEX_START -->[\s\S]*<!-- SKILLS_INDEX_END -->/)[0];
}

const cellsOf = (line) =>
  line
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => cell.trim());
const globsIn = (cell) => [...cell.matchAll(/`(.*?)`/g)].map(([, glob]) => glob);

/** The rows of the router's table, each as its two cells. */
export function routerRows(project) {
  return routerOf(project)
    .split('\n')
    .filter((line) => line.startsWith('| '))
    .slice(2)
    .map(cellsOf);
}

/** The categories to which the router sends a file, read as an agent would read it. */
export function categoriesFor(project, path) {
  const fitting = routerRows(project).filter(([cell]) => {
    const deciding = globsIn(cell).findLast((glob) => fitsGlob(glob.replace(/^!/, ''), path));
    return cell === 'Anything' || (deciding && !deciding.startsWith('!'));
  });
  return [...new Set(fitting.flatMap(([, cell]) => cell.replace(/\[(.*?)\]\(.*?\)/g, '$1').split(', ')))].sort();
}

export function fitsGlob(glob, path) {
  return picomatch.isMatch(glob.includes('/') ? path : path.split('/').at(-1), glob.replace(/\/$/, '/**'), {
    dot: true,
  });
}

/** The skills of an index, each with its section, its globs and the path that the index gives for it. */
export function indexRows(project, file) {
  const text = project.read(file);
  const [usual, marked] = globsIn(/^Path: .*/m.exec(text)?.[0] ?? '');
  return text
    .split(/^## /m)
    .slice(1)
    .filter((part) => /^\w+ Match/.test(part))
    .flatMap((part) =>
      part
        .split('\n')
        .filter((line) => line.startsWith('| '))
        .slice(2)
        .map((line) => {
          const [label, second] = cellsOf(line);
          const [name] = label.match(/[a-z\d][\w-]*/);
          const target =
            /\]\((.*?)\)/.exec(label)?.[1] ?? (label.includes('^') ? marked : usual).replace('<name>', name);
          const [section] = part.split(' ');
          return {
            name,
            section,
            globs: section === 'File' ? globsIn(second) : [],
            path: posix.join(posix.dirname(file), target),
          };
        }),
    );
}
