import { posix } from 'node:path';

const FENCED_BLOCK = /^```(\w*)(?: title="(.+)")?\n([\s\S]*?)^```$/gm;

/** The Markdown pages of a checkout, or of an installed package. */
export function pagesOf(root) {
  const pages = ['README.md', 'ARCHITECTURE.md', 'CONTRIBUTING.md', ...root.files('docs')];
  return pages.filter((path) => path.endsWith('.md'));
}

/** A page's fenced blocks. `start` is the position of a block's code in the page. */
export function blocksOf(text) {
  return [...text.matchAll(FENCED_BLOCK)].map(({ 0: whole, 1: language, 2: title, 3: code, index }) => ({
    language,
    title,
    code,
    start: index + whole.indexOf('\n') + 1,
  }));
}

export function codeBlocks(text, language) {
  return blocksOf(text).flatMap((block) => (block.language === language ? block.code : []));
}

/** The anchors that GitHub and GitLab give a page's headings. */
function anchorsOf(text) {
  const headings = [...text.replace(FENCED_BLOCK, '').matchAll(/^#+ (.+)$/gm)];
  return headings.map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** Lists each relative link whose file or heading does not exist under the root. */
export function deadLinks(root, pages = pagesOf(root)) {
  return pages.flatMap((page) => {
    const prose = root
      .read(page)
      .replace(FENCED_BLOCK, '')
      .replace(/`[^`\n]*`/g, '');
    const targets = [...prose.matchAll(/\]\((?!https:)([^)]+)\)/g)].map(([, target]) => target);
    const isDead = (target) => {
      const [file, anchor] = target.split('#');
      const path = file ? posix.join(posix.dirname(page), file) : page;
      return !root.has(path) || (anchor !== undefined && !anchorsOf(root.read(path)).includes(anchor));
    };
    return targets.filter(isDead).map((target) => `${page}: ${target}`);
  });
}
