const MAX_NAME_LENGTH = 64;

/** The Agent Skills specification's rule for a name. */
export function isValidName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name);
}

/** The nearest valid name, or the fallback if nothing of the text can be kept. */
export function toValidName(text: string, fallback = 'skill'): string {
  if (isValidName(text)) return text;
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, MAX_NAME_LENGTH).replace(/-$/, '') || fallback;
}

/** The name itself if it is free, else with the first free number from 2. */
export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) {
    candidate = `${name.slice(0, MAX_NAME_LENGTH - `-${number}`.length).replace(/-$/, '')}-${number}`;
  }
  return candidate;
}

export function withoutCategory(name: string, category: string): string {
  return name.startsWith(`${category}-`) ? name.slice(category.length + 1) : name;
}
