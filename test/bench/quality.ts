import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { parseSkill } from '../../src/model/skill.js';
import {
  labelledRequests,
  matchAll,
  readRouting,
  scoreAnswers,
  scoreTyped,
  unrelatedRequests,
} from '../support/quality.js';
import { hasShared, SHARED, sharedRegistry } from '../support/shared.js';
import { project, synced } from '../support/world.js';
import { report } from './measure.js';

const percent = (share) => `${(100 * share).toFixed(1)}%`.padStart(7);
const words = (text) => text.toLowerCase().match(/[a-z\d]+/g) ?? [];
const best = (scored) =>
  scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ name }) => name);

/** The two baselines: counting a skill's keywords in the request, and textbook BM25 over all of its text. */
function baselines(p) {
  const documents = p.installed('.agents/skills').map((name) => {
    const { info, body } = parseSkill(p.bytes(`.agents/skills/${name}/SKILL.md`));
    const all = words([name, info.description, ...info.triggers.keywords, body].join(' '));
    const counts = new Map();
    for (const word of all) counts.set(word, (counts.get(word) ?? 0) + 1);
    return { name, keywords: info.triggers.keywords, length: all.length, counts };
  });
  const average = documents.reduce((total, { length }) => total + length, 0) / documents.length;
  const bm25 = (prompt) => {
    const terms = [...new Set(words(prompt))].map((word) => [
      word,
      documents.filter(({ counts }) => counts.has(word)).length,
    ]);
    const weigh = ({ counts, length }, [word, holders], count = counts.get(word) ?? 0) =>
      (Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5)) * count * 2.2) /
      (count + 1.2 * (0.25 + (0.75 * length) / average));
    return best(
      documents.map((document) => ({
        name: document.name,
        score: terms.reduce((total, term) => total + weigh(document, term), 0),
      })),
    );
  };
  const keywords = (prompt) =>
    best(
      documents.map(({ name, keywords }) => ({
        name,
        score: keywords.filter((keyword) => prompt.toLowerCase().includes(keyword.toLowerCase())).length,
      })),
    );
  return {
    'the keyword rule': async (prompts) => prompts.map(keywords),
    'plain BM25': async (prompts) => prompts.map(bm25),
  };
}

/** Scores one set of skills that have no triggers, among the 181 of another such source. */
async function besidePlugins(set) {
  const sources = [join(SHARED, 'routing', set), sharedRegistry('plugins')];
  const p = project({ agents: ['universal'], sources }, { 'bin/go': '' });
  // The Go skills are gated on a program of this name.
  chmodSync(p.path('bin/go'), 0o755);
  p.env = { PATH: p.path('bin') + delimiter + process.env.PATH };
  await p.run('sync');
  const requests = readRouting(`${set}/prompts.jsonl`).filter(({ skills }) => skills?.length > 0);
  const answers = await matchAll(
    p,
    requests.map(({ prompt }) => prompt),
  );
  const share = (top) =>
    requests.filter(({ skills }, index) => answers[index].slice(0, top).some((name) => skills.includes(name))).length /
    requests.length;
  report(
    `skillsrc, ${set} (${requests.length} requests, ${p.installed('.agents/skills').length} skills)`,
    percent(share(1)) + percent(share(3)),
  );
}

export const SECTIONS = {
  async quality() {
    console.log(
      `Ranking${hasShared ? ': first, top three, wrongly in the top three, silent on unrelated requests' : ' is skipped, since ../shared is absent'}`,
    );
    if (!hasShared) return;
    const p = await synced(sharedRegistry(), { agents: ['universal'] });
    for (const [name, answer] of Object.entries({ skillsrc: (prompts) => matchAll(p, prompts), ...baselines(p) })) {
      const silent = (await answer(unrelatedRequests())).filter((names) => names.length === 0).length;
      for (const half of ['held-out', 'tuning']) {
        const requests = labelledRequests(half);
        const scores = scoreAnswers(requests, await answer(requests.map(({ prompt }) => prompt)));
        report(
          `${name}, ${half} half (${requests.length} requests)`,
          `${Object.values(scores).map(percent).join('')}  ${half === 'held-out' ? `${silent} of 100` : ''}`,
        );
      }
    }
    for (const set of ['golang', 'dotnet']) await besidePlugins(set);
  },

  async hook() {
    if (!hasShared) return console.log('The hook on typed prompts is skipped, since ../shared is absent');
    console.log('The hook on the prompts that it was fitted to: only wrong, needs met, acceptable names');
    const scores = await scoreTyped(readRouting('typed.jsonl'));
    report('skillsrc', Object.values(scores).map(percent).join(''));
  },
};
