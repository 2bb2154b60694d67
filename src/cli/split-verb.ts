import { COMMAND_NAMES } from "./commands.ts";

/** Finds the verb's one or two words. `--json` and `-w` may come before them. */
export function splitVerb(argv: readonly string[]): { name: string; rest: string[] } {
  const words: string[] = [];
  const flags: string[] = [];
  const rest = [...argv];
  const continues = (word = "") =>
    words.length === 0 ||
    COMMAND_NAMES.includes(`${words[0]} ${word}`) ||
    (words[0] !== "help" && !COMMAND_NAMES.includes(words[0] ?? ""));
  while (rest.length > 0 && words.length < 2) {
    const [word = ""] = rest;
    if (word === "--json" || word.startsWith("--workstream=")) flags.push(...rest.splice(0, 1));
    else if (word === "-w" || word === "--workstream") flags.push(...rest.splice(0, 2));
    else if (!word.startsWith("-") && continues(word)) words.push(...rest.splice(0, 1));
    else break;
  }
  return { name: words.join(" "), rest: [...flags, ...rest] };
}
