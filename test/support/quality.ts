import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPO, SHARED, sharedRegistry } from './shared.js';
import { synced } from './world.js';

export function readRouting(path) {
  const lines = readFileSync(join(SHARED, 'routing', path), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** The labelled requests of one half of the skills. The ranking's constants were chosen on the tuning half. */
export function labelledRequests(half) {
  return readRouting('prompts.jsonl').filter(
    ({ skill }) => createHash('sha256').update(skill).digest()[1] % 2 === (half === 'tuning' ? 0 : 1),
  );
}

export function unrelatedRequests() {
  return readFileSync(join(REPO, 'test/data/unrelated-requests.txt'), 'utf8')
    .split('\n')
    .filter((line) => /^[^#]/.test(line));
}

/** `answers` holds, for each request, the skills' names, best first. */
export function scoreAnswers(requests, answers) {
  const share = (should, top) => {
    const places = requests.flatMap((request, index) =>
      request.should_match === should ? answers[index].indexOf(request.skill) : [],
    );
    return places.filter((place) => place >= 0 && place < top).length / places.length;
  };
  return { first: share(true, 1), topThree: share(true, 3), wrongly: share(false, 3) };
}

export async function matchAll(p, prompts) {
  const { stdout } = await p.start(['match', '--batch'], {
    input: prompts.map((prompt) => `${JSON.stringify({ prompt })}\n`).join(''),
  });
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).matches.map(({ name }) => name));
}

/** Gives the names of the skills that the hook names in answer to one event. */
export async function namedByHook(p, event, agent = 'claude') {
  const { stdout } = await p.start(['hook', agent], { input: JSON.stringify(event) });
  return stdout.match(/(?<=\\n- )[\w-]+/g) ?? [];
}

/** Sends each typed prompt to the hook of a project with the prompt's categories, and scores the answers. */
export async function scoreTyped(rows) {
  const projects = new Map();
  const outcomes = [];
  for (const { prompt, categories, skills, tolerable } of rows) {
    const key = categories.join();
    if (!projects.has(key)) projects.set(key, await synced(sharedRegistry(), { skills: categories }));
    const names = await namedByHook(projects.get(key), { prompt });
    outcomes.push({
      isNeeded: skills.length > 0,
      verdicts: names.map((name) => [...skills, ...tolerable].includes(name)),
    });
  }
  const share = (values) => values.filter(Boolean).length / values.length;
  return {
    onlyWrong: share(outcomes.map(({ verdicts }) => verdicts.length > 0 && !verdicts.includes(true))),
    needsMet: share(outcomes.filter(({ isNeeded }) => isNeeded).map(({ verdicts }) => verdicts.includes(true))),
    acceptable: share(outcomes.flatMap(({ verdicts }) => verdicts)),
  };
}
