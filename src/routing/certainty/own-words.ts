// People paste code, logs and whole plans into a prompt. Such text shares a word with nearly every skill, so the
// certainty of a match is judged on the words that the person wrote.

export interface OwnWords {
  /** The prompt without what was pasted into it. */
  readonly text: string;
  /** The same without inline code, quotations and identifiers, which name a thing and do not ask for it. */
  readonly prose: string;
}

/** A long prompt says what it wants at its start or at its end. */
const KEPT_LENGTH = { start: 350, end: 150 };
/** This bounds the time that the patterns below can take. */
const MAX_LINE_LENGTH = 2000;
const MIN_SHARE_OF_PLAIN_WORDS = 0.6;
const MIN_WORDS_TO_JUDGE = 4;
const MIN_LINES_TO_FILTER = 3;

const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;
const PLAIN_WORD = /^[("'*_-]*[\p{L}'’-]+[)"'.,:;!?*_]*$/u;
const URL_PATH_OR_FILE = /^\W*(?:https?:\/\/|@\S+[./]|\S*\/\S+[/.]\w|(?![A-Z][a-z]+\.js\b)[\w-]+\.[a-z]{1,4}\b)/;
const CODE_OR_QUOTATION = /`[^`]*`|"[^"]*"|\b\w*(?:[a-z][A-Z]|_)\w*/g;
/** The ways in which compilers, runtimes and test runners mark a failure. */
const FAILURE_MARK = /(?:Error|Exception|\berror|\bpanic|\bfatal)(?::| ?\[)|\b(?:ERROR|FATAL|FAIL|FAILED|Traceback)\b/;
/** A pasted failure is replaced with what the person means by it. */
const MEANING_OF_FAILURE = 'debug error';

/** Tells a sentence from a line of a log, of code or of a quoted answer. */
function isSentence(line: string): boolean {
  if (/^\s*>/.test(line)) return false;
  const words = line.trim().split(/\s+/);
  const plainWords = words.filter((word) => PLAIN_WORD.test(word));
  return words.length < MIN_WORDS_TO_JUDGE || plainWords.length >= MIN_SHARE_OF_PLAIN_WORDS * words.length;
}

function startAndEnd(text: string, { start, end }: typeof KEPT_LENGTH): string {
  return text.length > start + end ? `${text.slice(0, start)}\n${text.slice(-end)}` : text;
}

export function ownWordsOf(prompt: string): OwnWords {
  const lines = prompt
    .replace(CODE_BLOCK, '\n')
    .split('\n')
    .map((line) => startAndEnd(line, { start: MAX_LINE_LENGTH / 2, end: MAX_LINE_LENGTH / 2 }));
  const sentences = lines.length < MIN_LINES_TO_FILTER ? lines : lines.filter(isSentence);
  const words = sentences.flatMap((line) => line.split(/\s+/)).filter((word) => word && !URL_PATH_OR_FILE.test(word));
  const written = startAndEnd(words.join(' '), KEPT_LENGTH);
  const text = FAILURE_MARK.test(prompt) ? `${written}\n${MEANING_OF_FAILURE}` : written;
  return { text, prose: text.replace(CODE_OR_QUOTATION, ' ') };
}
