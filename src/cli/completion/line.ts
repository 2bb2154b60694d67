import { homedir } from "node:os";
import { basename, resolve } from "node:path";

export interface Line {
  /** Where the command would run. */
  cwd: string;
  /** The finished words after `git mu`. */
  words: string[];
  /** The word at the cursor, so far. */
  partial: string;
}

/** The last word's quote may still be open. */
const WORD = /(?:"(?:\\.|[^"\\])*"?|'[^']*'?|\\.|[^\s"'\\])+/gs;
const QUOTED = /"((?:\\.|[^"\\])*)"?|'([^']*)'?|\\(.)/gs;
const GIT_OPTIONS_WITH_VALUE = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];

/** Reads a command up to the cursor. Each shell splits words in its own way, so none is asked to. */
export function parseLine(text: string, start: string): Line {
  const words = (`${text}\0`.match(WORD) ?? []).map((word) =>
    word.replace(QUOTED, (_, double, single, escaped) => double ?? single ?? escaped),
  );
  const partial = (words.pop() ?? "").replace("\0", "");
  while (/^\w+=/.test(words[0] ?? "")) words.shift();
  let cwd = start;
  // zsh leaves out git and its options.
  if (!["git-mu", "mu"].includes(basename(words.shift() ?? ""))) {
    for (let word = words.shift(); word?.startsWith("-"); word = words.shift()) {
      const value = GIT_OPTIONS_WITH_VALUE.includes(word) ? words.shift() : undefined;
      if (word === "-C" && value) cwd = resolve(cwd, value.replace(/^~(?=\/|$)/, homedir));
    }
  }
  return { cwd, words, partial };
}
